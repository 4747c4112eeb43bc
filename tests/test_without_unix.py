"""The library and `evaluate` without what Windows lacks. This is no test on Windows itself."""

import subprocess
import sys

import pytest

from driftlab import evaluate
from driftlab.streams.generators import drifting
from support import write_csv

SITE = '''
import builtins, mmap, os, shutil, signal, sys

MODULES = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "syslog", "termios", "tty"}
NAMES = {
    os: """O_CLOEXEC O_DIRECTORY O_NOFOLLOW O_NONBLOCK chown fchmod fchown fdatasync fork getegid
        geteuid getgid getloadavg getpgid getuid killpg lockf mkfifo nice pathconf posix_fadvise
        pread pwrite register_at_fork sched_getaffinity sendfile setpgid setsid statvfs sysconf
        uname wait wait4""",
    signal: """SIGALRM SIGCHLD SIGHUP SIGKILL SIGPIPE SIGQUIT SIGSTOP SIGUSR1 SIGUSR2 alarm pause
        pthread_kill pthread_sigmask setitimer""",
    mmap: "MADV_DONTNEED MADV_SEQUENTIAL MAP_PRIVATE MAP_SHARED PROT_READ PROT_WRITE",
}
real_import, real_rmtree, real_replace = builtins.__import__, shutil.rmtree, os.replace


# Other packages see that this is Unix, and rightly use these. So they are gone only for ours.
def is_ours(scope):
    return scope.get("__name__", "").partition(".")[0] == "driftlab"


def hide(module, names):
    hidden = {name: vars(module).pop(name) for name in names if name in vars(module)}

    def lookup(name):
        if name not in hidden or is_ours(sys._getframe(1).f_globals):
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return hidden[name]

    module.__getattr__ = lookup


def guarded_import(name, *arguments, **options):
    if name in MODULES and is_ours(sys._getframe(1).f_globals):
        raise ModuleNotFoundError(f"No module named {name!r}")
    return real_import(name, *arguments, **options)


def unless_mapped(function):
    def guarded(path, *arguments, **options):
        if os.path.exists("/proc/self/maps"):
            with open("/proc/self/maps") as maps:
                assert os.path.realpath(path) not in maps.read(), f"{path} is still mapped"
        return function(path, *arguments, **options)

    return guarded


for module, names in NAMES.items():
    hide(module, names.split())
builtins.__import__ = guarded_import
shutil.rmtree, os.replace = unless_mapped(real_rmtree), unless_mapped(real_replace)
'''

LIBRARY = """
import importlib, pkgutil, sys
import driftlab

for module in pkgutil.walk_packages(driftlab.__path__, "driftlab."):
    if module.name.split(".")[1] not in ("__main__", "cli", "replication"):
        if module.name != "driftlab.compat.river" or importlib.util.find_spec("river"):
            importlib.import_module(module.name)
first = driftlab.evaluate("s.csv", "naive-bayes")
driftlab.evaluate("mixed,rows=300", "knn")
driftlab.Detector("adwin").update(1)
print(first.scores["accuracy"])
"""


@pytest.fixture
def without_unix(tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(SITE)
    write_csv(drifting.mixed(600, 1), tmp_path / "s.csv")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=":")


def test_the_library(without_unix, tmp_path):
    command = [sys.executable, "-c", LIBRARY]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout) == evaluate(tmp_path / "s.csv", "naive-bayes").scores["accuracy"]


@pytest.mark.usefixtures("without_unix")
def test_the_commands(driftlab):
    for command in (
        "generate mixed,rows=300 --out more.parquet",
        "inspect s.csv",
        "evaluate s.csv --learner naive-bayes --predictions p.txt --probabilities p.csv",
        "evaluate mixed,rows=200,seed=2 --learner naive-bayes --save m.npz",
        "evaluate more.parquet --resume m.npz --save m.npz",
    ):
        done = driftlab(*command.split())
        assert done.returncode == 0, done.stderr
