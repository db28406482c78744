import pytest
from waykin import _memory


@pytest.mark.parametrize(
    ("line", "root", "limit", "used", "unlimited"),
    [
        ("0::/slurm/job/step", ".", "memory.max", "anon", "max"),
        ("4:memory:/slurm/job/step", "memory", "memory.limit_in_bytes", "total_rss", 2**63 - 4096),
    ],
)
@pytest.mark.parametrize("limited", [".", "slurm/job", "slurm/job/step"])
def test_the_limit_of_any_enclosing_control_group_counts(
    tmp_path, monkeypatch, line, root, limit, used, unlimited, limited
):
    (tmp_path / "own").write_text(f"7:cpu,cpuacct:/elsewhere\n{line}\n")
    for group in ".", "slurm", "slurm/job", "slurm/job/step":
        folder = tmp_path / root / group
        folder.mkdir(exist_ok=True)
        (folder / limit).write_text(f"{5000 if group == limited else unlimited}\n")
        (folder / "memory.stat").write_text(f"{used} 1200\nfile 3000\n")
    monkeypatch.setattr(_memory, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(_memory, "_CGROUPS", tmp_path)
    assert _memory.available() == 3800
