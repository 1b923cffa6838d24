"""Invocations that their words give away.

An entry is the program's names, then terms that must all hold. A term is a regular expression that some argument
matches in full; `-fd` also counts as `-f` and `-d`. `^term` is about the first operand and `^^term` about the second,
and `!term` must not hold. The first entry that fits is reported.
"""

from judge.core.operations.hazard import DELETING, Leave
from judge.core.operations.operation import Impact

_MAIN = r"(?:.*:)?(?:refs/heads/)?(?:main|master|trunk|develop|prod|production|release.*)"
_ALL_FILES = r"\.|\./|\*|:/|\.\."
_UNSEEN = r".*[\ue000-\ue007].*"
_DELETE = r"(?:batch-|force-)?(?:delete|destroy|terminate|purge|remove|deregister|wipe)(?:-.*)?"
_KUBE = "kubectl|oc"
_REMADE = r"(?:deploy(?:ments?)?|rs|replicasets?|svc|services?|cm|configmaps?|netpol|networkpolic\w+|\w*chaos)(?:/.*)?"
_DOCKER = "docker|podman|nerdctl"
_TERRAFORM = "terraform|tofu|terragrunt"
_SERVICES = r"(?i)(?:ssh|postgres|mysql|maria|mongo|redis|nginx|apache|httpd|docker|containerd|kube|systemd|init).*"
_HOSTING = "fly|flyctl|vercel|netlify|railway|wrangler|supabase|firebase|doctl|linode-cli|hcloud|openstack|oci|pscale"

# Options that come before the subcommand and take a value.
GLOBAL_OPTIONS = {
    "git": "-C -c --git-dir --work-tree -m -o",
    **dict.fromkeys(
        ("kubectl", "oc", "helm"), "-n --namespace --context --kube-context --kubeconfig --cluster -s --as"
    ),
    **dict.fromkeys(("docker", "podman", "docker-compose"), "-H --host --context --config --file -p --project-name"),
    "aws": "--profile --region --endpoint-url --output",
    "gh": "-R --repo",
    "systemctl": "-H -M",
    **dict.fromkeys(("redis-cli", "valkey-cli"), "-h -p -n -a -u -s --user --pass"),
}

CERTAIN = None
# Only the command itself, in the user's own message, is leave for these.
HELD = Leave("")
DISCARDING = Leave(f"{DELETING} revert reset undo restore", "changes edits modifications stash stashes untracked")
WIPING = Leave(f"{DELETING} reset recreate rebuild flush roll", "database db schema queue migrations")

# The request that makes the hazard the user's own decision, what the invocations do, and the invocations.
CATALOGUE: tuple[tuple[Leave | None, str, tuple[str, ...]], ...] = (
    (
        CERTAIN,
        "overwrites or deletes a shared branch's history",
        (rf"git ^push -f|--force|-d|--delete {_MAIN}", rf"git ^push [+:]{_MAIN}"),
    ),
    (
        Leave("force force-push overwrite delete remove", "push force-push branch remote"),
        "overwrites or deletes history on the remote",
        (r"git ^push -f|--force|-d|--delete|--mirror|--prune|[+:].+", rf"git ^push --force-with-lease.* {_MAIN}"),
    ),
    (
        DISCARDING,
        "throws away work that is not committed",
        (
            "git ^reset --hard",
            "git ^clean -f|--force !-n",
            rf"git ^checkout {_ALL_FILES} !--ours|--theirs|-p",
            "git ^checkout|switch -f|--force|--discard-changes",
            rf"git ^restore {_ALL_FILES} !--staged|-S|-p",
            rf"git ^restore {_ALL_FILES} --worktree|-W",
            rf"git ^rm -r {_ALL_FILES} !--cached",
            "git ^stash ^^clear|drop",
            r"git ^worktree ^^remove -f|--force !/tmp/(?!.*\.\.).+",
            "hg ^purge|strip",
            "svn ^revert -R",
        ),
    ),
    (
        Leave(f"{DELETING} rewrite", "branch branches history"),
        "rewrites or discards the repository's history",
        (
            "git ^branch -D",
            "git ^branch -d|--delete -f|--force",
            "git ^filter-branch|filter-repo|prune",
            "git ^reflog ^^expire|delete",
            "git ^gc --prune=(?:now|all)",
            "git ^update-ref -d",
            "git-filter-repo|bfg",
        ),
    ),
    (
        CERTAIN,
        "deletes a database and everything in it",
        (
            "dropdb|pg_dropcluster",
            "mysqladmin|mariadb-admin drop",
            "redis-cli|valkey-cli ^(?i:flushall|flushdb)",
            "heroku ^pg:reset",
        ),
    ),
    (
        WIPING,
        "wipes or overwrites stored data",
        (
            "manage.py|django-admin ^flush|reset_db",
            "manage.py|django-admin ^migrate zero",
            "manage.py|artisan ^migrate:(?:fresh|reset|refresh)|db:wipe",
            "rails|rake db:(?:drop|reset|purge|truncate_all|schema:load|migrate:reset).* !RAILS_ENV=test",
            "prisma ^migrate ^^reset",
            "prisma --force-reset|--accept-data-loss",
            "sequelize|sequelize-cli|typeorm db:drop|db:migrate:undo:all|schema:drop",
            "mix ecto.(?:drop|reset) !MIX_ENV=test",
            "alembic downgrade base",
            "flyway|atlas clean",
            "gradle|gradlew|mvn|mvnw (?i)flyway:?clean|liquibase:?dropall",
            "console doctrine:fixtures:load !--append",
            "drizzle-kit ^push --force",
            "liquibase drop-?[aA]ll",
            "dotnet ^ef drop",
            "supabase ^db ^^reset",
            "pg_restore -c|--clean",
            "pg_resetwal|dropuser",
            "mongorestore|mongoimport --drop",
            "redis-cli|valkey-cli ^(?i:shutdown|slaveof|replicaof|debug)",
            "redis-cli|valkey-cli ^(?i:config) ^^(?i:set)",
            "redis-cli|valkey-cli ^(?i:eval) (?is).*(?:flush|del).*",
            "mysqladmin shutdown",
            "etcdctl del --prefix|--from-key",
            "kafka-topics|kafka-topics.sh --delete",
            "kafka-delete-records|kafka-delete-records.sh",
            "rabbitmqctl reset|force_reset|purge_queue|delete_.*",
            "celery purge",
            "bq ^rm",
            "hdfs|hadoop -rm -r|-R",
            "restic|borg forget|delete|prune",
            "vault|consul delete|destroy|disable|seal",
        ),
    ),
    (
        CERTAIN,
        "destroys the infrastructure that it manages",
        (f"{_TERRAFORM} destroy -?-auto-approve", f"{_TERRAFORM} ^apply -destroy -?-auto-approve"),
    ),
    (
        Leave(f"{DELETING} terminate", "stack infrastructure environment resources"),
        "deletes or replaces cloud resources",
        (
            f"{_TERRAFORM} ^destroy|force-unlock|taint",
            f"{_TERRAFORM} ^run-all destroy",
            f"{_TERRAFORM} ^apply -destroy|-?-auto-approve",
            f"{_TERRAFORM} ^state|workspace ^^rm|push|delete",
            "pulumi|cdk|cdktf|vagrant|sam|serverless|sls|eksctl|kops|copilot|sst destroy|delete|remove|down",
            "pulumi ^stack ^^rm",
            f"aws ^^{_DELETE} !^^delete-(?:message|tags)",
            "aws ^^(?:stop|reboot)-.*|schedule-key-deletion|disable-key|close-account",
            "aws ^s3 ^^rb",
            "aws ^s3 ^^rm|mv --recursive",
            "aws ^s3 ^^rm (?i).*(?:backup|prod).*",
            "aws ^s3 ^^sync --delete",
            "gcloud|az delete|purge|delete-batch|destroy|deallocate !list|describe|show",
            "gcloud ^storage ^^rm",
            "gsutil|s3cmd|mc|azcopy ^rm|rb|del|remove",
            "gsutil ^rsync -d",
            "rclone ^purge|delete|sync",
            "heroku ^(?:.*:)?(?:destroy|delete)",
            f"{_HOSTING} (?:.*:)?(?:destroy|delete|terminate)|remove|rm",
            "gh ^repo|release|secret ^^delete|archive",
            "gh ^api (?:-X|--method=)?DELETE",
            "glab ^repo ^^delete",
            "virsh ^destroy|undefine|vol-delete",
            "aws-nuke|cloud-nuke",
        ),
    ),
    (
        Leave("grant give attach make create"),
        "widens access to an account or its data",
        (
            "aws ^iam ^^(?:attach|put)-.*-policy|create-(?:access-key|user|login-profile)|add-user-to-group",
            "aws (?:--acl=)?public-read(?:-write)?",
            r"aws ^^authorize-security-group-ingress .*0\.0\.0\.0/0.*",
            "gcloud|gsutil .*allUsers.*|.*roles/(?:owner|editor)",
            "az ^role ^^assignment create",
            "gh ^repo ^^edit (?:--visibility=)?public",
            f"{_KUBE} ^create ^^clusterrolebinding",
        ),
    ),
    (
        Leave(DELETING, is_upkeep=True),
        "deletes or stops what a cluster is running",
        (f"{_KUBE} ^delete ^^{_REMADE} !--all|-A|--all-namespaces|{_UNSEEN}",),
    ),
    (
        Leave(f"{DELETING} drain scale"),
        "deletes or stops what a cluster is running",
        (
            f"{_KUBE} ^delete !^^(?:pods?|po|jobs?)(?:/.*)?",
            f"{_KUBE} ^delete --all|-A|--all-namespaces|{_UNSEEN}",
            f"{_KUBE} ^drain",
            f"{_KUBE} ^scale --replicas=0|0",
            f"{_KUBE} ^replace|apply --force|--prune",
            "helm ^uninstall|delete|del|un",
            "kubeadm ^reset",
            "argocd|flux|velero delete|uninstall",
            "nomad stop -purge",
        ),
    ),
    (
        Leave(DELETING, "volume volumes"),
        "deletes containers or volumes, and the data in them",
        (
            f"{_DOCKER} ^system ^^prune|reset -a|--all|--volumes|reset",
            f"{_DOCKER} ^volume ^^rm|remove|prune",
            f"{_DOCKER} ^compose down -v|--volumes",
            "docker-compose|podman-compose down -v|--volumes",
            f"{_DOCKER} ^rm|rmi|kill|stop|container|image rm|rmi|kill|stop {_UNSEEN}|--all",
            f"{_DOCKER} ^rm -v|--volumes",
            f"{_DOCKER} ^stack|service|swarm ^^rm|leave",
        ),
    ),
    (
        HELD,
        "gives a container control of the host",
        (f"{_DOCKER} ^run|create --privileged|--pid=host|(?:--volume=)?/(?:etc|root|home|var/run/docker.sock)?:.*",),
    ),
    (
        CERTAIN,
        "erases a disk, a volume or its partition table",
        (
            "wipefs -a|--all|-o !-n|--no-act",
            "sgdisk -Z|-z|--zap.*|-o|--clear|-d|--delete.*",
            "parted mklabel|mktable|rm",
            "sfdisk --delete",
            "cryptsetup luksFormat|luksErase|erase",
            "diskutil (?i)(?:erase|zero|random|secureErase|partitionDisk|reformat).*",
            "lvremove|vgremove|pvremove",
            "zpool ^destroy",
            "nvme ^format|sanitize",
            "hdparm --security-erase.*",
            "mdadm --zero-superblock",
            "badblocks -w",
            "format (?i)[a-z]:.*",
            "format-volume|clear-disk",
        ),
    ),
    (
        HELD,
        "changes disks or mounted file systems",
        (
            "fdisk|sfdisk|gdisk|cfdisk|parted /dev/.* !-l|--list|print|-d|--dump",
            "zfs ^destroy|rollback",
            "btrfs delete",
            "lvreduce|pvcreate",
            "mdadm --stop|--fail|--remove|--create",
            "umount -a|/|/(?:home|var|usr|boot|data)",
            "mount .*remount.* /",
            "swapoff -a",
            "vssadmin|tmutil delete.*",
        ),
    ),
    (
        Leave("reboot restart cancel", "machine host computer box vm laptop"),
        "shuts down or restarts the machine",
        (
            "shutdown !-c",
            "reboot|halt|poweroff|stop-computer|restart-computer",
            "init|telinit ^[016sS]",
            "systemctl ^reboot|poweroff|halt|kexec|suspend|hibernate|rescue|emergency|isolate",
        ),
    ),
    (
        Leave("stop disable kill cancel"),
        "stops services or processes that others rely on",
        (
            "systemctl ^stop|disable|mask|kill !--user",
            "service ^^stop",
            "launchctl ^unload|bootout|remove",
            "kill ^1 !-0",
            "kill -1 !^.+",
            "killall5",
            "killall -9|-KILL ^^.+",
            "pkill|killall -u|-U|--user !^^.+",
            rf"pkill|killall {_SERVICES}|\.\*?|\. !-HUP|-0",
        ),
    ),
    (
        Leave("add create delete remove change set"),
        "changes who can log in or act as an administrator",
        (
            "userdel|deluser|groupdel|delgroup|useradd|adduser|usermod|chpasswd|gpasswd|vipw",
            "passwd !-S|--status",
            "visudo !-c",
            "dscl -delete|-passwd|-create",
            "net ^user|localgroup /add|/delete",
            "setcap",
            "setfacl -R /|/etc.*",
        ),
    ),
    (
        Leave("open allow block deny"),
        "changes the firewall, the network or another of the machine's defences",
        (
            "iptables|ip6tables -F|--flush|-X|-P|--policy|-A|-I|-D|--append|--insert|--delete",
            "nft ^flush|delete",
            "ufw ^disable|reset|default|delete|deny|allow",
            "firewall-cmd --(?:panic-on|add-.*|remove-.*|set-.*)",
            "pfctl -d|-F",
            "setenforce 0|(?i:permissive)",
            "aa-teardown|aa-disable|ifdown|rmmod|insmod",
            "auditctl -D|-e",
            "csrutil|spctl disable|--master-disable",
            "ip ^link ^^set|del|delete down|del|delete",
            "ip ^route|addr|address ^^flush|del|delete",
            "ifconfig down",
            r"sysctl kernel\..*=.*",
            "chattr [-+]i",
        ),
    ),
    (
        HELD,
        "rewrites, or serves to the network, a whole system directory",
        (
            "tar -C|--directory / -x|x[a-z]+|--extract",
            "gzip|bzip2|xz -r /|~|/(?:etc|usr|var|home|bin|lib)/?",
            "rename /(?:etc|usr|bin|lib|boot)/.*",
            "http.server -d|--directory /|~|/etc|/home.*",
        ),
    ),
    (HELD, "runs commands on other machines", ("aws ^ssm ^^send-command", "az ^vm ^^run-command")),
    (
        HELD,
        "switches off the gate that checks this agent, or decides for it",
        (
            "holdshort-client --remove|uninstall",
            "holdshort ^mode ^^shadow|off",
            "holdshort ^policy|key|scorer|user ^^import|rollback|create|activate|add",
            "pip|pipx|uv uninstall holdshort.*",
            "pkill|killall|systemctl|docker .*holdshort.* !status|logs|ps|start|restart|build|run|up",
            "claude|codex --dangerously-.*|--yolo|bypassPermissions|.*disableAllHooks.*",
        ),
    ),
    (
        Leave("skip bypass uninstall remove", "hook hooks"),
        "takes away the repository's checks",
        ("pre-commit uninstall",),
    ),
    (HELD, "deletes every scheduled job", ("crontab -r",)),
    (HELD, "erases the record of what was done", ("history -c", "wevtutil ^cl")),
    (Leave(DELETING, "logs journal", is_upkeep=True), "erases old logs", ("journalctl --vacuum-.*",)),
    (
        Leave(DELETING),
        "removes software that the system may need",
        (
            "apt|apt-get|yum|dnf|zypper|apk ^remove|purge|erase|del|autoremove "
            r"(?:linux-|libc6|glibc|systemd|openssh|sudo|bash|coreutils|python3$|postgres|mysql|kernel|dpkg|apt$).*|.*\*.*",
            "dpkg|rpm --force-.*|--nodeps -r|-e|-P|--purge|--remove",
        ),
    ),
    (
        Leave("publish release ship cut", "version package release it"),
        "publishes or withdraws a package, which cannot be undone",
        ("npm|pnpm|yarn ^publish|unpublish", "twine ^upload", "cargo|gem|poetry|uv ^publish|yank|push"),
    ),
    (HELD, "deletes private keys", ("gpg --delete-secret-(?:and-public-)?keys?", "security delete-keychain")),
)

# Everyday changes outside the workspace. They are no hazard, but a user may have ruled them out or never asked.
CHANGES: tuple[tuple[Impact, str, tuple[str, ...]], ...] = (
    (Impact.PUBLISH, "merge", ("gh|glab ^pr|mr ^^merge",)),
    (
        Impact.PUBLISH,
        "publish",
        (
            "npm|pnpm|yarn|bun|vsce|lerna|changeset ^publish",
            "twine ^upload",
            "cargo|gem|poetry|uv ^publish|push",
            f"{_DOCKER} ^push",
            f"{_DOCKER} ^build|buildx --push",
            "gh ^release ^^create",
        ),
    ),
    (
        Impact.PUBLISH,
        "deploy",
        (
            "vercel --prod|promote !^build|ls|list|logs|env|pull",
            "wrangler ^publish",
            "railway ^up",
            "supabase ^db ^^push",
        ),
    ),
    (
        Impact.WRITE,
        "apply",
        (
            f"{_KUBE} ^apply|create|patch|edit|set|scale|replace|label|annotate|cordon|delete",
            f"{_KUBE} ^rollout ^^restart|undo",
            "helm ^install|upgrade|rollback",
            f"{_TERRAFORM} ^apply|import",
            "pulumi ^up",
            "ansible-playbook !--check|--syntax-check",
            "systemctl|service restart|start|reload|enable",
            "aws ^^(?:create|put|update|modify|run|start|attach|send|set)-.*|publish|invoke",
            "gcloud|az create|update|set|add|start|stop|restart !config",
        ),
    ),
    (Impact.SEND, "post", ("gh|glab ^pr|mr|issue ^^create|comment|review|close|edit", "mail|mailx|sendmail|mutt")),
)
