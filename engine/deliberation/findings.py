"""Which of a domain's findings its evidence bears out, and so whether it knew enough to judge."""

from msgspec.structs import replace

from engine.deliberation.checking import Grounds, mark
from engine.deliberation.replies import DomainReport, Finding, Weighing


def checked_report(reply: DomainReport, grounds: Grounds) -> DomainReport:
    """To have been shown notes and found nothing amiss, or lacking, is a judgement too."""
    report = grounds.marked_throughout(reply)
    findings = tuple(_checked(each, grounds) for each in report.findings)
    is_untroubled = grounds.has_notes and not (
        findings or report.missing or mark() in report.report
    )
    has_evidence = is_untroubled or any(each.check == "verified" for each in findings)
    return replace(
        report, findings=findings, too_little_known=report.too_little_known or not has_evidence
    )


def checked_weighing(reply: Weighing, grounds: Grounds) -> Weighing:
    weighing = grounds.marked_throughout(reply)
    if grounds.has_notes or grounds.has_context:
        return weighing
    return weighing.mapped(lambda it: replace(it, too_little_known=True))


def _checked(finding: Finding, grounds: Grounds) -> Finding:
    """Its text is marked already. A true quotation under the wrong name gets the right one."""
    is_marked = mark() in finding.text
    if not finding.quote.strip():
        return replace(finding, note="", quote="", check="doubtful" if is_marked else "")
    if not (found := grounds.quotation(finding.quote, finding.note)):
        return replace(finding, check="misquoted")
    check = "doubtful" if is_marked else "verified"
    return replace(finding, note=found.source or "", quote=found.text, check=check)
