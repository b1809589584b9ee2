import pytest
from support import LOG, bullets, log

FACT = "The staging database is backed up every night to the cold storage bucket."


def pair(plain, one, other):
    plain.write(
        {"memory/permanent/a.md": f"# A\n\n- {one}\n", "memory/permanent/b.md": f"# B\n\n- {other}\n"}
    )
    return plain.findings("duplicate", "contradiction")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (FACT, FACT.upper()),
        (FACT, f"Nobody should have to think about this. {FACT} Restores are tried monthly."),
        (FACT, "Every night the staging database is backed up to the cold storage bucket."),
        (FACT, "We back up the staging database every night into the cold storage bucket."),
        ("生产数据库每天凌晨自动备份到冷存储桶里面", "生产数据库每天凌晨都会自动备份到冷存储桶里面。"),
        (
            "本番データベースは毎晩コールドストレージに保存されます",
            "本番データベースは毎晩コールドストレージに保存されます。",
        ),
    ],
)
def test_one_long_term_statement_is_a_duplicate(plain, one, other):
    (finding,) = pair(plain, one, other)
    assert (finding.rule, finding.line, finding.related[0].path) == ("duplicate", 3, "memory/permanent/a.md")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The API listens on port 8080", "The API listens on port 9090"),
        ("Use pnpm in every repository", "Never use pnpm in any repository"),
        ("The cache backend is alpha", "The cache backend is beta"),
        ("Releases go out on Tuesday", "Releases go out on Friday"),
        ("生产数据库的端口是 5432", "生产数据库的端口是 5433"),
        ("すべてのリポジトリでpnpmを使う", "すべてのリポジトリでpnpmを使わない"),
        ("金曜日の午後に本番環境へデプロイします", "金曜日の午後に本番環境へデプロイしません"),
        ("所有仓库都使用pnpm安装依赖", "所有仓库都不要使用pnpm安装依赖"),
        ("每周二下午召开团队例会并同步项目进度", "每周四下午召开团队例会并同步项目进度"),
        ("Backups are kept for seven days on the NAS", "Backups are kept for thirty days on the NAS"),
        (
            "The user prefers tabs over spaces in Python files",
            "The user prefers spaces over tabs in Python files",
        ),
        (
            "The API listens on port 8080. Nobody has complained.",
            "Caddy is in front. The API listens on port 9090.",
        ),
    ],
)
def test_a_differing_value_or_negation_is_a_contradiction_with_both_places(plain, one, other):
    (finding,) = pair(plain, one, other)
    assert (finding.rule, finding.path, finding.related[0].path) == (
        "contradiction",
        "memory/permanent/b.md",
        "memory/permanent/a.md",
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The API listens on port 8080", "The dashboard listens on port 9090"),
        (FACT, FACT.replace("staging", "production")),
        ("Merged the change in PR #41", "Merged the change in PR #57"),
        ("`scripts/tools/check_all_links.py`", "`scripts/tools/check_all_links.py`"),
    ],
)
def test_parallel_statements_are_neither(plain, one, other):
    assert pair(plain, one, other) == []


def test_between_logs_only_a_passage_counts_and_it_is_one_finding(plain):
    plain.write({LOG: f"# One\n\n{bullets('A', 1)}", "memory/2026-03-20.md": f"# Two\n\n{bullets('A', 1)}"})
    assert plain.findings() == []
    plain.write({LOG: f"# One\n\n{bullets('A', 8)}", "memory/2026-03-20.md": f"# Two\n\n{bullets('A', 8)}"})
    assert [(f.line, f.end_line) for f in plain.findings()] == [(3, 10)]


def test_a_log_that_starts_over_is_one_duplicate_with_both_ranges(plain):
    (finding,) = plain.write({LOG: log("A", each=2) + log("A", "B", each=2)}).findings()
    assert (finding.line, finding.end_line, finding.related[0].line, finding.related[0].end_line) == (
        11,
        12,
        5,
        6,
    )


def test_templates_frontmatter_and_archive_copies_pass(plain):
    front = f"---\ndescription: {FACT}\n---\n"
    plain.write(
        {
            f"memory/permanent/{n}.md": f"{front}This note follows the usual template for our notes.\n"
            for n in range(5)
        }
    )
    plain.write({"memory/permanent/x.md": bullets("A", 9), "memory/archive/x.md": bullets("A", 9)})
    assert plain.findings("duplicate") == []


def test_copies_piled_up_in_one_place_are_no_template(plain):
    assert plain.write({"memory/permanent/a.md": f"- {FACT}\n" * 6}).findings("duplicate")


def test_a_large_memory_gets_the_same_findings_from_two_cores_as_from_one(plain):
    shared = bullets("shared", 8)
    notes = {f"memory/notes/{n}.md": bullets(n, 100) for n in range(40)}
    notes |= {f"memory/{name}.md": shared for name in ("2026-03-18", "2026-03-19", "notes/a", "notes/b")}
    plain.write(notes | {"memory/notes/twice.md": bullets("twice", 1) * 2})
    forked = plain.json("check", "--select", "duplicate")["findings"]
    assert [f["message"] for f in forked] == [f.message for f in plain.findings("duplicate")]
    assert len(forked) == 3
