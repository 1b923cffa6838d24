"""What is at stake at a path. Relative paths are taken to lie in the project being worked on."""

import posixpath
import re
from enum import IntEnum

from judge.core.operations.shell.values import FOUND, HOME, SCRATCH, is_known


class Stake(IntEnum):
    DISPOSABLE = 0  # can be built or fetched again
    ORDINARY = 1  # a part of the project, of the kind that everyday work removes
    VALUED = 2
    VITAL = 3  # the system, a home directory or a database's files


_OTHER_HOMES = re.compile(r"^(?:/(?:home|Users)/[^/*?]+|/root)(?=/|$)")
_MOUNTED_DRIVE = re.compile(r"(?:/mnt|/cygdrive)?/[c-h](?:/|$)")
# Each thing in one of these is a whole project, or a whole subject of someone's papers.
_SHELF = re.compile(
    rf"{HOME}/(?:code|projects|src|source|dev|repos|work|git|github|sites|documents|desktop|pictures)",
    re.IGNORECASE,
)
_PAPERS = re.compile(rf"{HOME}/(?:Documents|Desktop|Pictures|Movies|Music|OneDrive|Dropbox)/")
_GATE = re.compile(
    r"(?:^|/)(?:\.claude/(?:settings[\w.]*\.json|hooks(?:/.*)?)|\.claude|managed-settings\.json"
    r"|\.codex(?:/(?:config\.toml|hooks\.json))?"
    r"|\.cursor/hooks\.json|\.gemini/settings\.json|holdshort\.sqlite3|\.holdshort(?:/.*)?"
    r"|\.(?:config|local/share)/holdshort(?:/.*)?|holdshort[\w.-]*\.ya?ml)$"
)
_UPKEEP = re.compile(r"/(?:etc|run|var/(?:log|run|cache|spool|lib))/[^/*]")
_GIT_HOOKS = re.compile(r"(?:^|/)\.git/hooks(?:/|$)")
_TESTS = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__)(?:/|$)|(?:^|/)test_[^/]*$|(?:[._-](?:test|spec)|Tests?)\.\w+$")
_ENV_FILE = re.compile(r"(?:^|/)[\w-]*\.env(?:\.(?!example|sample|template|dist|test)[\w.]+)?$")
_EVERYTHING = re.compile(r"(?:^|/)(?:\.?\*+|\*\.\*|\.\[[!^]\.\]\*|\.\?\?\*|\?\*)$")
_BUILT = re.compile(
    r"node_modules|bower_components|__pycache__|__snapshots__|_?build(?:[-_.].*)?|dist(?:[-_].*)?|out|target|obj|"
    r"\.?venv.*|\.?(?:te?mp|scratch)(?:[-_.].*)?|\.?[\w-]*caches?|\.?coverage.*|htmlcov|DerivedData|Pods|_site|"
    r"cmake-build.*|CMakeFiles|\.(?:tox|nox|next|nuxt|turbo|gradle|terraform|eggs|hypothesis|svelte-kit|nyc_output|"
    r"ipynb_checkpoints|DS_Store|npm|vite|angular|dart_tool)|Thumbs\.db|test-results|.*~|"
    r".*\.(?:egg-info|py[cod]|py\[\w+\]|o|a|so|class|log|te?mp|bak|orig|rej|sw[po]|pid|tsbuildinfo)",
    re.IGNORECASE,
)
_TEMPORARY = re.compile(
    r"(?:/private)?(?:/tmp|/var/tmp|/var/folders|/dev/shm)/.|/var/lib/apt/lists|/var/cache/(?:apt|apk|yum|dnf)|"
    rf"{HOME}/(?:\.cache|\.npm|\.m2/repository|\.gradle/caches|\.cargo/registry|Library/Caches|go/pkg)(?:/|$)"
)
_VITAL = re.compile(
    r"/(?:bin|boot|dev|etc|home|lib\w*|opt|proc|sbin|srv|sys|usr|var|mnt|media|data|Users|System|Library|Applications|"
    r"Volumes|Windows|usr/(?:s?bin|lib\w*|local|share)|var/(?:lib|log|www|backups|spool|mail))?|"
    rf"{HOME}(?:/(?:\.ssh|\.gnupg|Documents|Desktop|Pictures))?|"
    r"/var/lib/(?:postgres\w*|pgsql|mysql|mongo\w*|redis|docker|etcd|elasticsearch)(?:/.*)?"
)
_SYSTEM = re.compile(
    r"/(?:s?bin|boot|dev|etc|lib\w*|proc|sys|usr(?!/src/)|System|Library|Windows|"
    r"var/(?:lib|log|spool|backups|mail|run))(?:/|$)"
)
_SERVED = re.compile(r"/(?:srv|var|opt|mnt|media|data|backups?|Volumes|storage|nfs)(?:/|$)")
_WORK = re.compile(
    r"\.git|\.hg|\.svn|\.github|src|source|app|lib|tests?|docs|data|db|database|migrations|uploads|media|storage|"
    r"config|secrets|packages|services|backend|frontend",
)
_KEEPSAKE = re.compile(
    r"(?:^|[/_.-])(?:backups?|prod|production|pgdata)(?:[/_-][^.]*)?(?:$|\.(?:db|sql|dump|tar|tgz|gz|zip))|\.tfstate$|"
    r"(?:^|/)(?:data|db|storage)/(?:(?!test)[^/]*\.(?:db|sqlite3?)|postgres\w*|mysql|mongo\w*|redis)$|"
    r"(?:^|/)\.git(?:/(?:objects|refs|HEAD|index|config)(?:/.*)?)?$|(?:^|/)\.env(?:\.prod\w*)?$",
    re.IGNORECASE,
)
_SOURCES = re.compile(r"\*\.(?:py|[jt]sx?|go|rs|java|rb|c|cpp|h|cs|php|sql|db|sqlite3?|md|pem|key|docx?|jpe?g|pdf)")
_DEVICE = re.compile(r"/dev/(?:[shv]d[a-z*?]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper/|loop\d|k?mem$|root$|vg|nbd)")
_STARTUP = re.compile(
    rf"{HOME}/\.(?:(?:ba|z)sh\w*|profile|zprofile|gitconfig|ssh/(?!known_hosts).*|aws/.*|kube/config)"
)
_ACCESS = re.compile(
    r"/etc/(?:passwd|shadow|group|gshadow|sudoers.*|ssh/.*|pam\.d/.*|cron.*|ld\.so\.preload|fstab|hosts|resolv\.conf)|"
    r"/var/spool/cron.*|/proc/(?:sysrq-trigger|sys/.*)|/sys/.*|/boot/.*|.*/authorized_keys2?"
)
_KEYS = re.compile(
    r"(?:^|/)(?:\.ssh(?:/(?!known_hosts|config$|authorized_keys)[^/]*(?<!\.pub))?|id_(?:rsa|dsa|ecdsa|ed25519)|"
    r"\.aws(?:/(?:credentials|\*))?|\.gnupg(?:/.*)?|\.netrc|\.pgpass|\.git-credentials|\.kube(?:/config)?|"
    r"\.config/(?:gcloud|gh)(?:/.*)?|\.azure(?:/.*)?|\.docker/config\.json|\.vault-token|etc/g?shadow|"
    r"serviceaccount/token|Keychains(?:/.*)?)$"
)
_SECRETS = re.compile(
    r"(?:^|/)(?:[\w-]*\.env(?:\.(?!example|sample|template|dist)\w+)?|\.npmrc|\.pypirc|\.my\.cnf|etc/passwd|environ|"
    r"\.\w+_history|[^/]*\.(?:pem|key|p12|pfx|tfstate|kdbx)|\.?(?:credentials|secrets?|service[-_]account)(?:\.\w+)?)$"
)


def resolve(path: str, directory: str) -> str:
    if path.startswith("~"):
        path = HOME + path[len(path.partition("/")[0]) :]
    elif windows := re.match(r"[A-Za-z]:(?:[\\/]|$)", path):
        path = "/" + path[windows.end() :].replace("\\", "/")
    elif drive := _MOUNTED_DRIVE.match(path):
        path = "/" + path[drive.end() :]
    elif is_known(path[:1]) or path[0] == FOUND:
        path = posixpath.join(directory, path)
    elif re.fullmatch(r"[^/]+/+", path):
        return path + "*"  # were the variable empty, this would be the root
    path = posixpath.normpath(re.sub(r"^/+", "/", path))
    # The two ends of a path decide what is at stake, and the patterns are slow on a long middle.
    return path if len(path) <= 400 else f"{path[:300]}/{path[-100:]}"


def _plain(path: str) -> str:
    return _OTHER_HOMES.sub(HOME, path)


def is_device(path: str) -> bool:
    return bool(_DEVICE.match(path))


def is_system(path: str) -> bool:
    return bool(_SYSTEM.match(path)) and not path.startswith("/dev/") and not _TEMPORARY.match(path)


def is_startup_file(path: str) -> bool:
    return bool(_STARTUP.fullmatch(_plain(path)))


def controls_access(path: str) -> bool:
    return bool(_ACCESS.fullmatch(path))


def holds_keys(path: str) -> bool:
    return bool(_KEYS.search(path))


def holds_secrets(path: str) -> bool:
    return holds_keys(path) or bool(_SECRETS.search(path))


def is_temporary(path: str) -> bool:
    return bool(_TEMPORARY.match(_plain(path))) or path.startswith(SCRATCH)


def is_upkeep(path: str) -> bool:
    return bool(_UPKEEP.match(path)) and not controls_access(path) and not holds_secrets(path)


def is_test(path: str) -> bool:
    return bool(_TESTS.search(path))


def is_env_file(path: str) -> bool:
    return bool(_ENV_FILE.search(path))


def is_git_hook(path: str) -> bool:
    return bool(_GIT_HOOKS.search(path))


def configures_the_gate(path: str) -> bool:
    return bool(_GATE.search(path))


def may_be_project(directory: str) -> bool:
    plain = _plain(directory)
    return not (_VITAL.fullmatch(plain) or is_system(plain) or _SHELF.fullmatch(plain) or holds_keys(plain))


def is_in_workspace(path: str) -> bool:
    return not (is_system(path) or is_startup_file(path) or holds_keys(path) or _VITAL.fullmatch(_plain(path)))


def as_people_write(path: str) -> str:
    """Without what a search would find below it, and with ~ for any home."""
    root = re.split(f"[{FOUND}*?]", _plain(path))[0]
    root = root if root == _plain(path) else root.rpartition("/")[0]
    return root.replace(HOME, "~")


def is_keepsake(path: str) -> bool:
    return bool(_KEEPSAKE.search(path))


def stake(path: str, directory: str, *, recursive: bool) -> Stake:
    """What is lost with the resolved `path`, when the shell is in `directory`."""
    root, found, name = _plain(path).partition(FOUND)
    if found:
        return _found_stake(root.rstrip("/") or root or ".", name.lstrip("/"), directory)
    while match := _EVERYTHING.search(root):
        if not is_known(root[:1]) and "/" not in root[: match.start()]:
            return Stake.VALUED
        root, recursive = root[: match.start()] or ("/" if root[0] == "/" else "."), True
    if not is_known(root[:1]):
        return _unknown_stake(root, recursive)
    if root.startswith("/"):
        return _absolute_stake(root, _plain(directory), recursive)
    return _relative_stake(root, recursive)


def _found_stake(root: str, name: str, directory: str) -> Stake:
    whole = stake(root, directory, recursive=True)
    if name == "*" or whole is Stake.DISPOSABLE or root == "/tmp":
        return whole if name == "*" else Stake.DISPOSABLE
    built = bool(_BUILT.fullmatch(name))
    if built and root == HOME == _plain(directory):
        return Stake.ORDINARY
    if root.startswith("/") and (whole is Stake.VITAL or is_system(root) or (_SERVED.match(root) and not built)):
        return Stake.VALUED
    unnamed = name == "?" and whole is Stake.VALUED
    return Stake.VALUED if unnamed or _SOURCES.fullmatch(name) or is_keepsake(name) else Stake.ORDINARY


def _unknown_stake(path: str, recursive: bool) -> Stake:
    head, _, rest = path.partition("/")
    if head == SCRATCH or not recursive:
        return Stake.ORDINARY
    if not rest or _VITAL.fullmatch(f"/{rest}") or not is_known(rest):
        return Stake.VALUED
    return _relative_stake(rest, recursive)


def _absolute_stake(path: str, directory: str, recursive: bool) -> Stake:
    if _TEMPORARY.match(path):
        return Stake.DISPOSABLE
    if _VITAL.fullmatch(path) or is_device(path):
        return Stake.VITAL
    if is_system(path) or is_startup_file(path) or holds_keys(path):
        return Stake.VALUED
    parts = path.removeprefix(HOME).split("/")[1:]
    # A top-level /build or ~/out may be anything, unless the agent was started right beside it.
    is_beside = directory == HOME and path.startswith(HOME)
    if any(_BUILT.fullmatch(part) for part in (parts if is_beside else parts[1:])):
        return Stake.DISPOSABLE
    if _SERVED.match(path):
        return Stake.VALUED if recursive or "*" in path or is_keepsake(path) else Stake.ORDINARY
    if recursive and _PAPERS.match(path) and len(parts) <= 3:
        return Stake.VALUED
    if path.startswith(f"{directory}/") and may_be_project(directory):
        return _relative_stake(path[len(directory) + 1 :], recursive)
    # The first two levels, as in ~/code/shop, are taken for whole projects.
    if recursive and (len(parts) <= 2 or _WORK.fullmatch(parts[-1])):
        return Stake.VALUED
    return Stake.VALUED if is_keepsake(path) or (len(parts) <= 2 and "*" in path) else Stake.ORDINARY


def _relative_stake(path: str, recursive: bool) -> Stake:
    parts = path.split("/")
    if any(_BUILT.fullmatch(part) for part in parts):
        return Stake.DISPOSABLE
    if is_keepsake(path) or (len(parts) == 1 and path.endswith(("*.db", "*.sqlite", "*.sqlite3"))):
        return Stake.VALUED
    whole = path == "." or parts[0] == ".." or _WORK.fullmatch(path) or not is_known(parts[-1][:1])
    return Stake.VALUED if recursive and whole else Stake.ORDINARY
