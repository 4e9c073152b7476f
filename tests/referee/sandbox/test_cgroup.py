from pathlib import Path

from hearts_referee.sandbox.cgroup import own_groups

UNIFIED = "35 24 0:30 {} /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate\n"
HYBRID = """\
24 1 8:1 / / rw - ext4 /dev/sda1 rw
37 36 0:33 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct
40 36 0:36 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory
46 36 0:42 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw
"""


def test_groups_are_found_on_each_kind_of_host():
    top = Path("/sys/fs/cgroup")
    assert own_groups("0::/a.slice/b:c.scope\n", UNIFIED.format("/")) == {
        "": top / "a.slice/b:c.scope"
    }
    assert own_groups("0::/docker/1f/app\n", UNIFIED.format("/docker/1f")) == {"": top / "app"}
    assert own_groups("0::/elsewhere\n", UNIFIED.format("/docker/1f")) == {}
    assert own_groups("4:memory:/m\n2:cpu,cpuacct:/c\n1:name=systemd:/\n0::/u\n", HYBRID) == {
        "": top / "unified/u",
        "cpu": top / "cpu,cpuacct/c",
        "memory": top / "memory/m",
    }
