"""The jobs that come with the program. Every launch lists them, so their work is loaded on use."""

from engine.upkeep.jobs.job import MONTHLY, Job
from engine.workspace.text import later
from vault.layouts.base import REPORTS
from vault.records import SESSIONS

CHECKLIST = "HEARTBEAT.md"

REINDEX = Job(
    "reindex",
    later("Reindex"),
    later("Rebuild the session and concept indexes"),
    every=2,
    run="engine.upkeep.jobs.reindex:rebuild_indexes",
    needs="sessions",
    output=(SESSIONS, r"INDEX\.md"),
)

DAILY_BRIEFING = Job(
    "daily-briefing",
    later("Daily briefing"),
    later("Write today's briefing"),
    every=2,
    run="engine.upkeep.jobs.briefing:write_briefing",
)

BACKUP = Job(
    "backup",
    later("Backup"),
    later("Archive the vault and read the archive back"),
    every=7,
    run="engine.upkeep.jobs.backup:make_backup",
)

SPEC_COMPLIANCE = Job(
    "spec-compliance",
    later("Spec compliance"),
    later("Check that promised routines left evidence"),
    every=14,
    run="engine.upkeep.jobs.compliance:check_compliance",
    needs="sessions",
)

WIKI_DECAY = Job(
    "wiki-decay",
    later("Wiki decay"),
    later("Find wiki entries that need another look"),
    every=30,
    run="engine.upkeep.jobs.wiki_decay:find_decay",
    needs="wiki",
)

ARCHIVER_RECOVERY = Job(
    "archiver-recovery",
    later("Recovery of closes"),
    later("Finish any close that was cut short"),
    every=2,
    run="engine.upkeep.jobs.recovery:recover",
    needs="sessions",
    report=f"{REPORTS}/recovery/{{date}}-{{time}}.md",
)

PATROL = Job(
    "auditor-mode-2",
    later("Patrol"),
    later("Look for weak, duplicate and unused records"),
    every=14,
    run="engine.upkeep.jobs.patrol:patrol",
    needs="wiki",
    report=f"{REPORTS}/auditor-patrol/{{date}}.md",
)

COMPILE = Job(
    "compile",
    later("Compile"),
    later("Turn daily logs into concept pages"),
    every=2,
    run="engine.upkeep.jobs.compiling:compile_job",
    needs_model=True,
)

ADVISOR_MONTHLY = Job(
    "advisor-monthly",
    later("Monthly advice"),
    later("Hold the month against your values"),
    every=35,
    run="engine.upkeep.jobs.advisor:review_month",
    needs="soul",
    needs_model=True,
    report=MONTHLY,
)

MONTHLY_SUMMARY = Job(
    "eval-history-monthly",
    later("Monthly summary"),
    later("Tally last month against the one before"),
    every=35,
    run="engine.upkeep.jobs.monthly:sum_up_month",
    needs="sessions",
    report=f"{REPORTS}/monthly-summary-{{month}}.md",
)

STRATEGIC_CONSISTENCY = Job(
    "strategic-consistency",
    later("Strategic consistency"),
    later("Check that your projects still serve their lines"),
    every=35,
    run="engine.upkeep.jobs.consistency:check_consistency",
    needs="projects",
    needs_model=True,
    report=MONTHLY,
)

WEEKLY_SYNTHESIS = Job(
    "weekly-synthesis",
    later("Weekly synthesis"),
    later("Look back over the week, its daily logs and your goals"),
    every=7,
    run="engine.upkeep.jobs.weekly:synthesise",
    needs_model=True,
)

HEARTBEAT = Job(
    "heartbeat",
    later("Heartbeat"),
    later("Fetch calendars and mail, and go through HEARTBEAT.md"),
    every=1,
    run="engine.upkeep.jobs.heartbeat:beat",
    needs_model=True,
    minutes=30,
    hours=range(8, 22),
)

REFLECTION = Job(
    "reflection",
    later("Reflection"),
    later("Learn from what you have said"),
    every=1,
    run="engine.upkeep.jobs.reflection:reflect",
    needs_model=True,
)

DREAM_CONSOLIDATION = Job(
    "dream-consolidation",
    later("Dream consolidation"),
    later("Merge and prune MEMORY"),
    every=7,
    run="engine.upkeep.jobs.reflection:consolidate",
    needs_model=True,
)

# Every job above, in that order.
JOBS = tuple(each for each in list(globals().values()) if isinstance(each, Job))
