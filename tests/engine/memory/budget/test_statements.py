"""Statements in the layouts that banks use. All the rows are invented."""

import pytest

from engine.memory.budget.books import read_books
from engine.memory.budget.statements.statement import DoubtError
from engine.workspace.errors import UserError
from tests.support.money import imported, previewed, rows

# Each holds 4.50 to Café Müller on 13 March, 1,250.00 of rent on the 14th, and 2,000.00 of pay.
RIGHT = [
    ("2026-03-13", "-4.50", "Caf"),
    ("2026-03-14", "-1250.00", "Rent"),
    ("2026-03-15", "2000.00", "Pay"),
]
LAYOUTS = {
    "newest first, with a comma too many": """\
Details,Posting Date,Description,Amount,Type,Balance,Check or Slip #
CREDIT,03/15/2026,"Pay",2000.00,ACH_CREDIT,2845.50,,
DEBIT,03/14/2026,"Rent",-1250.00,ACH_DEBIT,845.50,,
DEBIT,03/13/2026,"Café Müller",-4.50,DEBIT_CARD,2095.50,,
""",
    "a summary above the table": """\
Description,,Summary Amt.
Beginning balance as of 03/01/2026,,"2,100.00"
Total credits,,"2,000.00"

Date,Description,Amount,Running Bal.
03/01/2026,Beginning balance as of 03/01/2026,,"2,100.00"
03/13/2026,"Café Müller","-4.50","2,095.50"
03/14/2026,"Rent","-1,250.00","845.50"
03/15/2026,"Pay","2,000.00","2,845.50"
""",
    "no header, and stars": """\
"03/15/2026","2000.00","*","","Pay"
"03/14/2026","-1250.00","*","","Rent"
"03/13/2026","-4.50","*","","Café Müller"
""",
    "no header, with a balance": """\
15/03/2026,"+2000.00","Pay","+2845.50"
14/03/2026,"-1250.00","Rent","+845.50"
13/03/2026,"-4.50","Café Müller","+2095.50"
""",
    "no header, with debit, credit and balance": """\
03/13/2026,Café Müller,4.50,,2095.50
03/14/2026,Rent,1250.00,,845.50
03/15/2026,Pay,,2000.00,2845.50
""",
    "a card with two columns": """\
Transaction Date,Posted Date,Card No.,Description,Category,Debit,Credit
2026-03-12,2026-03-13,1234,Café Müller,Dining,4.50,
2026-03-13,2026-03-14,1234,Rent,Other,1250.00,
2026-03-15,2026-03-15,1234,Pay,Payment/Credit,,2000.00
""",
    "negative credits, and a pending row": """\
Status,Date,Description,Debit,Credit
Pending,03/16/2026,"Later",9.00,
Cleared,03/15/2026,"Pay",,-2000.00
Cleared,03/14/2026,"Rent",1250.00,
Cleared,03/13/2026,"Café Müller",4.50,
""",
    "a title, symbols and months in words": """\
"Account Name:","Everyday ****1234"
"Account Balance:","€2845.50"

"Date","Transaction type","Description","Paid out","Paid in","Balance"
"13 Mar 2026","Contactless","Café Müller","€4.50","","€2095.50"
"14 Mar 2026","Standing order","Rent","€1250.00","","€845.50"
"15 Mar 2026","Bank credit","Pay","","€2000.00","€2845.50"
""",
    "an amount beside money out and money in": """\
Transaction ID,Date,Time,Type,Name,Emoji,Category,Amount,Currency,Local amount,Local currency,Money Out,Money In
tx_1,13/03/2026,08:01:02,Card payment,Café Müller,☕,Eating out,-4.50,EUR,-5.00,USD,-4.50,
tx_2,14/03/2026,08:01:02,Faster payment,Rent,,Bills,-1250.00,EUR,-1250.00,EUR,-1250.00,
tx_3,15/03/2026,08:01:02,Faster payment,Pay,,Income,2000.00,EUR,2000.00,EUR,,2000.00
""",
    "fees and states": """\
Type,Product,Started Date,Completed Date,Description,Amount,Fee,Currency,State,Balance
CARD_PAYMENT,Current,2026-03-12 09:00:00,2026-03-13 10:00:00,Café Müller,-4.50,0.00,EUR,COMPLETED,2095.50
TRANSFER,Current,2026-03-14 09:00:00,2026-03-14 10:00:00,Rent,-1249.00,1.00,EUR,COMPLETED,845.50
CARD_PAYMENT,Current,2026-03-14 11:00:00,,Refused,-7.00,0.00,EUR,REVERTED,
TOPUP,Current,2026-03-15 09:00:00,2026-03-15 10:00:00,Pay,2000.00,0.00,EUR,COMPLETED,2845.50
""",
    "gross, fee and net": """\
"Date","Time","TimeZone","Name","Type","Status","Currency","Gross","Fee","Net","Balance"
"13/03/2026","10:00:00","CET","Café Müller","Payment","Completed","EUR","-4,50","0,00","-4,50","2.095,50"
"14/03/2026","10:00:00","CET","Rent","Payment","Completed","EUR","-1.250,00","0,00","-1.250,00","845,50"
"15/03/2026","10:00:00","CET","Pay","Payment","Completed","EUR","2.010,00","-10,00","2.000,00","2.845,50"
""",
    "German, with a payer and a payee": """\
"Girokonto";"DE00 0000"
"Kontostand vom 15.03.2026:";"2.845,50 €"
""
"Buchungsdatum";"Wertstellung";"Status";"Zahlungspflichtige*r";"Zahlungsempfänger*in";"Verwendungszweck";"Umsatztyp";"Betrag (€)"
"16.03.26";"16.03.26";"Vorgemerkt";"Ich";"Später";"";"Ausgang";"-9"
"15.03.26";"15.03.26";"Gebucht";"Pay";"Ich";"März";"Eingang";"2.000"
"14.03.26";"14.03.26";"Gebucht";"Ich";"Rent";"März";"Ausgang";"-1.250"
"13.03.26";"13.03.26";"Gebucht";"Ich";"Café Müller";"";"Ausgang";"-4,5"
""",
    "German, with two columns of currency": """\
Umsatzanzeige;Datei erstellt am: 16.03.2026
Saldo;2.845,50;EUR

Buchung;Wertstellungsdatum;Auftraggeber/Empfänger;Buchungstext;Verwendungszweck;Saldo;Währung;Betrag;Währung
15.03.2026;15.03.2026;Pay;Gehalt;März;2.845,50;EUR;2.000,00;EUR
14.03.2026;14.03.2026;Rent;Dauerauftrag;März;845,50;EUR;-1.250,00;EUR
13.03.2026;13.03.2026;Café Müller;Lastschrift;;2.095,50;EUR;-4,50;EUR
""",
    "German, with S and H and a footer": """\
"Buchungstag";"Valuta";"Empfänger/Zahlungspflichtiger";"Vorgang/Verwendungszweck";"Währung";"Umsatz";" "
"13.03.2026";"13.03.2026";"Café Müller";"Karte
zweite Zeile";"EUR";"4,50";"S"
"14.03.2026";"14.03.2026";"Rent";"Miete";"EUR";"1.250,00";"S"
"15.03.2026";"15.03.2026";"Pay";"Lohn";"EUR";"2.000,00";"H"

"01.03.2026";;;"Anfangssaldo";"EUR";"2.100,00";"H"
"15.03.2026";;;"Endsaldo";"EUR";"2.845,50";"H"
""",
    "Dutch, with af and bij": """\
"Datum";"Naam / Omschrijving";"Rekening";"Tegenrekening";"Code";"Af Bij";"Bedrag (EUR)";"Mededelingen"
"20260315";"Pay";"NL00";"NL01";"OV";"Bij";"2000,00";"maart"
"20260314";"Rent";"NL00";"NL02";"OV";"Af";"1250,00";"maart"
"20260313";"Café Müller";"NL00";"";"BA";"Af";"4,50";"pas"
""",
    "French, with spaces in figures": """\
Téléchargement du 16/03/2026;
Solde au 16/03/2026 2 845,50 €

Date;Libellé;Débit euros;Crédit euros;
15/03/2026;"Pay

";;2\xa0000,00;
14/03/2026;"Rent";1\xa0250,00;;
13/03/2026;"Café Müller";4,50;;
""",
    "French, with names in one word": """\
dateOp;dateVal;label;category;amount;comment;accountNum;accountbalance
2026-03-15;2026-03-15;"Pay";"Salaires";"2 000,00";;0001;2845.5
2026-03-14;2026-03-14;"Rent";"Loyers";"-1 250,00";;0001;2845.5
2026-03-13;2026-03-13;"Café Müller";"Restaurants";-4,50;;0001;2845.5
""",
    "Spanish": """\
Fecha;Fecha valor;Concepto;Importe;Saldo
13/03/2026;13/03/2026;Café Müller;-4,50 EUR;2.095,50 EUR
14/03/2026;14/03/2026;Rent;-1.250,00 EUR;845,50 EUR
15/03/2026;15/03/2026;Pay;2.000,00 EUR;2.845,50 EUR
""",
    "Swiss, with apostrophes": """\
sep=;
Buchungsdatum;Avisierungstext;Gutschrift in EUR;Lastschrift in EUR;Valuta;Saldo in EUR
2026-03-15;Pay;2'000.00;;2026-03-15;2'845.50
2026-03-14;Rent;;-1'250.00;2026-03-14;
2026-03-13;Café Müller;;-4.50;2026-03-13;2'095.50
Disclaimer:
Dies ist kein Kontoauszug.
""",
    "Polish, with hashes": """\
#Data operacji;#Opis operacji;#Rachunek;#Kategoria;#Kwota;
2026-03-15;"Pay";"konto";"Wpływy";2 000,00 EUR;;
2026-03-14;"Rent";"konto";"Dom";-1 250,00 EUR;;
2026-03-13;"Café Müller";"konto";"Jedzenie";-4,50 EUR;;
""",
    "Indian, padded": """\
  Date     ,Narration     ,Value Dat,Debit Amount ,Credit Amount ,Chq/Ref Number ,Closing Balance
 13/03/26  ,Café Müller   ,13/03/26 ,        4.50 ,         0.00 ,0001 ,  2095.50
 14/03/26  ,Rent          ,14/03/26 ,     1250.00 ,         0.00 ,0002 ,   845.50
 15/03/26  ,Pay           ,15/03/26 ,        0.00 ,      2000.00 ,0003 ,  2845.50
""",
    "a column that says which way": """\
Date,Description,Original Description,Amount,Transaction Type,Category
3/13/2026,Café Müller,CAFE,4.50,debit,Coffee
3/14/2026,Rent,RENT,1250.00,debit,Home
3/15/2026,Pay,PAY,2000.00,credit,Income
""",
    "tabs and brackets": "Date\tPayee\tAmount\nMar 13, 2026\tCafé Müller\t($4.50)\n"
    "Mar 14, 2026\tRent\t($1,250.00)\nMar 15, 2026\tPay\t$2,000.00\n",
    "headers that are not known": """\
Päev;Saaja;Selgitus;Summa;Valuuta
13.03.2026;Café Müller;x;-4,50;EUR
14.03.2026;Rent;x;-1250,00;EUR
15.03.2026;Pay;x;2000,00;EUR
""",
}


def is_right(found):
    return len(found) == 3 and all(
        a[:2] == b[:2] and a[2].startswith(b[2]) for a, b in zip(found, RIGHT, strict=True)
    )


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_read_without_help(workspace, name):
    shown = imported(workspace, LAYOUTS[name])
    assert is_right(rows(workspace)), rows(workspace)
    assert not [it for it in shown.warnings if "disagrees" in it]
    assert read_books(workspace).holdings[0].balance in (None, 2845.5)
    assert imported(workspace, LAYOUTS[name]).added == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_however_it_was_saved(workspace, encoding, ending):
    imported(
        workspace,
        LAYOUTS["German, with two columns of currency"].replace("\n", ending).encode(encoding),
    )
    assert is_right(rows(workspace))
    assert rows(workspace)[0][2] == "Café Müller"


@pytest.mark.parametrize(
    ("encoding", "header", "payee"),
    [
        ("cp1252", "Date;Libellé;Montant", "Crèmerie Hélène à Sèvres"),
        ("cp1252", "Fecha;Concepto;Importe", "Panadería Muñoz"),
        ("cp1252", "Dato;Tekst;Beløb", "Bageri Århus Sønder"),
        ("cp1252", "Data;Descrição;Valor", "Padaria São João"),
        ("cp1252", "Date;Payee;Amount", "Tesco £ store"),
        ("cp1250", "Datum zaúčtování;Název protiúčtu;Částka", "Řeznictví Dvořák"),
        ("cp1250", "Data księgowania;Tytuł;Kwota", "Żabka Łódź"),
        ("cp1251", "Дата операции;Описание;Сумма", "Пятёрочка магазин"),
        ("cp932", "日付;摘要;金額", "セブンイレブン"),
        ("gb18030", "交易日期;交易对方;金额", "全家便利店"),
    ],
)
def test_code_pages(workspace, encoding, header, payee):
    imported(
        workspace, f"{header}\n2026-03-13;{payee};-4.50\n2026-03-14;ATM;-20.00\n".encode(encoding)
    )
    assert rows(workspace)[0] == ("2026-03-13", "-4.50", payee)


def test_a_code_page_that_is_named_is_used_or_refused(workspace):
    data = "Date;Payee;Amount\n2026-03-13;Dvořák;-4.50\n".encode("cp1250")
    with pytest.raises(UserError, match="cannot be read as nonsense"):
        previewed(workspace, data, encoding="nonsense")
    imported(workspace, data, encoding="cp1250")
    assert rows(workspace)[0][2] == "Dvořák"


def test_yen_have_no_decimals(workspace):
    text = '日付,摘要,支払い金額,預かり金額,差引残高\n2026/3/13,店,"1,250",,"8,750"\n2026/3/14,給料,,"2,000","10,750"\n'
    imported(workspace, text.encode("cp932"), currency="JPY")
    assert [it[1] for it in rows(workspace)] == ["-1250.00", "2000.00"]


CARD = "Date,Description,Amount\n03/13/2026,Café,4.50\n03/14/2026,Shop,20.00\n03/15/2026,PAYMENT,-100.00\n"


@pytest.mark.parametrize(
    ("text", "flag", "answer", "first"),
    [
        (
            "Date,Payee,Amount\n2026-03-13,PAYMENT - THANK YOU,-90.00\n",
            "--spending-positive",
            {"spending": "positive"},
            ("2026-03-13", "90.00"),
        ),
        (CARD, "--spending-positive", {"spending": "positive"}, ("2026-03-13", "-4.50")),
        (
            "Date,Payee,Amount\n01/02/2026,A,-3.00\n",
            "--day-first",
            {"order": "day-first"},
            ("2026-02-01", "-3.00"),
        ),
        (
            "Date,Payee,Amount\n01/02/26,A,-3.00\n",
            "--month-first",
            {"order": "month-first"},
            ("2026-01-02", "-3.00"),
        ),
        (
            "Date;Payee;Amount\n2026-02-01;A;-1.250\n",
            "--decimal-comma",
            {"decimal": "comma"},
            ("2026-02-01", "-1250.00"),
        ),
    ],
)
def test_what_can_mean_two_things_is_asked_once(workspace, text, flag, answer, first):
    with pytest.raises(DoubtError) as doubt:
        previewed(workspace, text)
    assert flag in doubt.value.hint
    imported(workspace, text, **answer)
    assert rows(workspace)[0][:2] == first
    assert previewed(workspace, text).added == 0


def test_a_salary_or_a_transfer_settles_the_sign(workspace):
    imported(
        workspace, "Date,Payee,Amount\n2026-03-13,ACME Payroll,900.00\n2026-03-14,Out,-500.00\n"
    )
    imported(workspace, "Date,Payee,Amount\n2026-03-16,In,500.00\n", account="savings")
    assert [it[1] for it in rows(workspace)] == ["900.00", "-500.00", "500.00"]


def test_corrected_columns_are_remembered(workspace):
    text = "When,Who,X,Y\n2026-03-{},Baker,-3.00,-2.50\n"
    with pytest.raises(UserError, match="which column holds the amount"):
        previewed(workspace, text.format(13))
    imported(workspace, text.format(13), columns={"amount": "Y"})
    imported(workspace, text.format(14))
    assert [it[1] for it in rows(workspace)] == ["-2.50", "-2.50"]


def test_only_what_is_no_transaction_is_left_out(workspace):
    text = "Date,Payee,Amount\n2026-03-01,Opening balance,90.00\n2026-03-13,TOTAL,-3.00\nTotal,,-3.00\n"
    assert imported(workspace, text).warnings == ["Left out, as no transaction: line 2, 4."]
    assert rows(workspace) == [("2026-03-13", "-3.00", "TOTAL")]
    with pytest.raises(UserError, match="line 2: it has no amount"):
        previewed(
            workspace, "Date,Payee,X,Y,Credit\n2026-03-14,A,3.00,1.00,\n2026-03-15,B,,1.00,9.00\n"
        )


def test_balances_that_disagree_are_named(workspace):
    text = "Date,Payee,Amount,Balance\n2026-03-13,A,-3.00,97.00\n2026-03-14,B,-3.00,90.00\n"
    assert previewed(workspace, text).warnings == [
        "On 2026-03-14, its own balance disagrees with its rows by -4.00."
    ]


ORIGINAL = "Date,Payee,Amount\n01/02/2026,A,-3.00\n05/02/2026,B,-1250.00\n"


@pytest.mark.parametrize(
    "saved",
    [
        "Date,Payee,Amount\n1/2/26,A,-3\n5/2/26,B,-1250\n",  # perhaps with days and months swapped
        "Date,Payee,Amount\n1/2/26,A,-3\n13/02/2026,B,-1250\n",  # only what could be read as a date
        "Date,Payee,Amount\n2026-01-02,A,-3\n13/02/2026,B,-1250\n",
        "Date,Payee,Amount\n02-Jan-26,A,-3\n13/02/2026,B,-1250\n",
        "Date,Payee,Amount\n46054,A,-3\n46058,B,-1250\n",
        "Date,Payee,Amount\n########,A,-3\n05/02/2026,B,-1250\n",
        "Date,Payee,Amount\n01/02/2026,A,-3\n05/02/2026,B,-1.25E+03\n",
        "Date;Payee;Amount\n01/02/2026;A;03. Mai\n05/02/2026;B;-1250\n",
        "Date,Payee,Amount\n01/02/2026,A,-3,50\n05/02/2026,B,-1250\n",
        "Date;Payee;Amount\n01/02/2026;A;-3,50\n05/02/2026;B;-1250.75\n",
        '"Date,Payee,Amount"\n"01/02/2026,A,-3.00"\n',
    ],
)
def test_what_a_spreadsheet_made_of_it_is_not_misread(workspace, saved):
    imported(workspace, ORIGINAL, order="day-first")
    with pytest.raises(UserError):
        previewed(workspace, saved)


def dated(days):
    return "Date,Payee,Amount\n" + "".join(f"{it},A,-3.00\n" for it in days.split())


@pytest.mark.parametrize(
    "days",
    [
        "02/01/2026 02/05/2026 13/02/2026 20/02/2026",
        "20/02/2026 13/02/2026 02/05/2026 02/01/2026",
        "2026-01-02 2026-05-02 2026-02-13",
        "02/01/2026 02/02/2026 02/05/2026",
    ],
)
def test_days_and_months_swapped_in_the_same_look_are_found_out(workspace, days):
    imported(workspace, ORIGINAL, order="day-first")
    with pytest.raises(UserError, match="look swapped"):
        previewed(workspace, dated(days))
    assert "look swapped" in previewed(workspace, dated(days), order="day-first").warnings[0]


@pytest.mark.parametrize(
    "days",
    [
        "01/03/2026 01/04/2026 01/05/2026",  # monthly interest
        "05/03/2026 03/03/2026 07/03/2026 20/03/2026",  # in the order of their value dates
        "01/05/2026 02/04/2026 02/05/2026",
    ],
)
def test_rows_that_are_only_few_or_out_of_order_are_taken(workspace, days):
    imported(workspace, ORIGINAL, order="day-first")
    assert previewed(workspace, dated(days)).warnings == []


def test_an_order_given_for_dates_that_need_none_is_not_remembered(workspace):
    imported(workspace, dated("2026-02-01"), order="day-first")
    with pytest.raises(DoubtError, match="day or the month first"):
        previewed(workspace, dated("2/1/26"))


def test_a_harmless_saving_adds_nothing(workspace):
    imported(workspace, ORIGINAL, order="day-first")
    saved = "\ufeffDate;Payee;Amount\r\n01.02.2026;A;-3\r\n05.02.2026;B;-1.250,00\r\n;;\r\n"
    assert previewed(workspace, saved).added == 0


OFX = """OFXHEADER:100
DATA:OFXSGML
CHARSET:1252

<OFX><BANKMSGSRSV1><STMTTRNRS><STMTRS><CURDEF>EUR
<BANKACCTFROM><BANKID>1<ACCTID>{account}<ACCTTYPE>CHECKING</BANKACCTFROM>
<BANKTRANLIST>
<STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20260313233000[-8:PST]<TRNAMT>-4,50<FITID>1<NAME>Café Müller<MEMO></STMTTRN>
<STMTTRN><TRNTYPE>DEBIT<DTPOSTED>20260314<TRNAMT>-1250.00<FITID>1<NAME>Rent &amp; Co</STMTTRN>
<STMTTRN><TRNTYPE>CREDIT<DTPOSTED>20260315<TRNAMT>+2000<FITID>3<MEMO>Pay</STMTTRN>
</BANKTRANLIST><LEDGERBAL><BALAMT>2845.50<DTASOF>20260315</LEDGERBAL>
</STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>
"""
MT940 = """:20:STARTUMS
:25:10020030/1234567
:28C:1/1
:60F:C260312EUR2100,00
:61:2603130313DR4,50NMSCNONREF
:86:106?00Karte?20Kaffee?32Café Müller
:62F:C260313EUR2095,50
-
:20:STARTUMS
:25:10020030/1234567
:28C:2/1
:60F:C260313EUR2095,50
:61:2603140314DR1250,NMSCNONREF
:86:Rent
:61:2603150315CR2000,00NMSCNONREF
:86:Pay
:62F:C260315EUR2845,50
-
"""


@pytest.mark.parametrize("text", [OFX, MT940], ids=["ofx", "mt940"])
def test_the_formats_that_explain_themselves(workspace, text):
    shown = imported(workspace, text.replace("\n", "\r\n").encode("cp1252"), currency="")
    assert is_right(rows(workspace)), rows(workspace)
    assert (rows(workspace)[0][2], len(shown.warnings)) == ("Café Müller", 1)
    assert read_books(workspace).holdings[0][1:4] == ("EUR", "cash", 2845.5)
    assert imported(workspace, LAYOUTS["Spanish"]).added == 0
    with pytest.raises(UserError, match="ends halfway"):
        previewed(workspace, text[:-45])


def test_ofx_with_cdata_and_empty_elements(workspace):
    text = OFX.replace("Rent &amp; Co", "<![CDATA[Rent <&> Co]]></NAME>").replace(
        "<FITID>3", "<FITID></FITID>"
    )
    imported(
        workspace, text.replace("2845.50", " </BALAMT>").replace("<CURDEF>EUR", "<CURDEF></CURDEF>")
    )
    assert is_right(rows(workspace))
    assert (rows(workspace)[1][2], read_books(workspace).holdings[0].balance) == (
        "Rent <&> Co",
        None,
    )


def test_mt940_with_padding_several_details_and_a_reversal(workspace):
    text = (
        ":940:\n:20:940A1\n:25:1234.56.789EUR\n:28:00000/00\n:60F:C261230EUR000000000100,00\n"
        ":61:261231D000000000040,00N0440123456789      A. Baker                         \n"
        ":86:Bread   \n:86:and buns  \n\n:61:2612310102RC10,N192NONREF\n:86:Taken back\n"
        ":61:2701020102C5NTRF02-01-2027 10:05//B4\n:86:Refund\n:62M:C270102EUR55,\n"
    )
    assert imported(workspace, text).warnings == []
    assert [it[:2] for it in rows(workspace)] == [
        ("2026-12-31", "-40.00"),
        ("2027-01-02", "-10.00"),
        ("2027-01-02", "5.00"),
    ]


def test_another_accounts_statement_is_not_mixed_in(workspace):
    imported(workspace, OFX.format(account="1111"))
    with pytest.raises(UserError, match="not of the same account"):
        previewed(workspace, OFX.format(account="2222"))


@pytest.mark.parametrize(
    "content", [b"", b"PK\x03\x04sheet", b"%PDF-1.7", b"Dear customer,\nhello\n", b"\0" * 99]
)
def test_what_is_no_statement_is_refused_by_name(workspace, content):
    with pytest.raises(UserError, match=r"statement\.csv"):
        previewed(workspace, content)
