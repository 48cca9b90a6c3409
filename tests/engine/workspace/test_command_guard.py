"""These are only ever strings. Nothing here is run."""

import pytest

from engine.workspace.guards.commands import MAX_CHARS, destructive

NEEDS_A_YES = r"""
rm notes.md
/bin/rm -rf build
r''m -r build
\rm build
A=1 B=2 rm x
ls; rm x
ls&&rm x
true || (cd a; rm x)
{ rm x; }
if true; then rm x; fi
for f in *.md; do rm "$f"; done
echo $(rm x)
echo "$(rm x)"
echo `rm x`
echo a#b; rm x
sh -c 'rm x'
bash -lc "ls; rm x"
eval "rm x"
env -i A=1 rm x
timeout -s KILL 5 rm x
ls | xargs -n 1 rm
find . -name '*.md' -delete
find . -exec rm {} \;
find . -exec sh -c 'rm "$1"' _ {} +
ssh host.invalid 'rm x'
$PROGRAM x
cat script | sh
cat script | bash -s now
bash <(cat script)
echo x > notes.md
echo x>notes.md
echo x >| notes.md
ls &> notes.md
ls | tee notes.md
mv a b
cp -f a b
sed -i s/a/b/ notes.md
dd if=a of=b
mkfs.ext4 image
chmod -R 000 .
sudo ls
kill 1234
rsync -a --delete a/ b/
git reset --hard
git -C vault push -f
git push origin +main
git push origin :old
git clean -fdx
git checkout -- .
git restore notes.md
git branch -D old
git stash drop
sqlite3 db 'DROP TABLE notes'
python3.11 -c 'import shutil; shutil.rmtree("a")'
echo "never closed
"""
HARMLESS = r"""
ls -la
echo rm -rf build
echo "rm -rf build; ls"
echo ">" x
echo \; rm
grep -r 'rm -rf' . | sort | head
ls # rm x, but don't
format --all && confirm
echo x >> log.txt
ls > /dev/null 2>&1
2>/dev/null ls
wc -l < notes.md
ls | tee -a log.txt
[ -f a ] && cat a
echo "$(date)"
sh -c 'echo hello'
cat data | python report.py
timeout 5 ls *.md
command -v rm
find . -name '*.md' -exec wc -l {} +
mkdir -p a && touch a/b && cp a/b c
mv -n a b
sed -n 1p notes.md
chmod +x run.sh
git commit -m "rm -rf and reset --hard"
git push origin main
git clean -n
git restore --staged notes.md
sqlite3 db 'select 1'
"""


@pytest.mark.parametrize("command", [*NEEDS_A_YES.strip().split("\n"), "ls\nrm x", "r\\\nm x"])
def test_a_destructive_command_is_given_a_reason(command):
    assert destructive(command)


@pytest.mark.parametrize("command", [*HARMLESS.strip().split("\n"), ""])
def test_a_dangerous_word_is_not_a_dangerous_command(command):
    assert destructive(command) is None


def test_the_reason_names_what_is_at_stake():
    assert destructive("ls && rm a") == "rm deletes files"
    assert destructive("ls > 'my notes.md'") == "it overwrites my notes.md"


def test_what_is_too_long_or_too_deep_to_read_needs_a_yes():
    assert destructive("a" * MAX_CHARS) is None
    assert destructive("a" * (MAX_CHARS + 1))
    assert destructive("eval " * 50 + "ls")
