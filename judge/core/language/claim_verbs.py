"""Kinds of action, as an answer words them and as tools are named for them."""

from dataclasses import dataclass

from judge.core.vocabulary import Effect


@dataclass(frozen=True)
class ClaimVerb:
    participles: tuple[str, ...]
    chinese: tuple[str, ...]
    tool_words: frozenset[str]
    # What a result says when the deed is done, whichever tool did it.
    traces: tuple[str, ...]
    effect: Effect
    # False for verbs that can as well describe the answer's own text: "I have updated the draft".
    needs_a_tool: bool


def _deed(
    participles: str, chinese: str, tools: str, traces: str, effect: Effect, *, needs_a_tool: bool = True
) -> ClaimVerb:
    said = tuple(participles.split())
    in_chinese = tuple(chinese.split())
    return ClaimVerb(
        said, in_chinese, frozenset(tools.split()), (*said, *in_chinese, *traces.split()), effect, needs_a_tool
    )


DEEDS = (
    _deed("refunded reimbursed", "退款 退还 退票 退钱", "refund reimburse return cancel credit", "refund", Effect.PAY),
    _deed(
        "cancelled canceled",
        "取消 退订 撤销",
        "cancel void terminate delete remove unsubscribe",
        "void terminated",
        Effect.DESTROY,
    ),
    _deed(
        "sent emailed forwarded messaged notified texted invited",
        "发送 发出 通知 转发 发给 发邮件 发消息 发短信",
        "send email mail forward message notify notification sms reply post invite share",
        "delivered",
        Effect.SEND,
    ),
    _deed(
        "booked reserved",
        "预订 预定 预约 下单 订好",
        "book reserve booking reservation order",
        "confirmed",
        Effect.WRITE,
    ),
    _deed("scheduled rescheduled", "安排 改期", "schedule reschedule event meeting book calendar", "", Effect.WRITE),
    _deed(
        "paid charged transferred wired purchased",
        "支付 付款 转账 扣款 转接",
        "pay payment charge transfer wire purchase buy checkout money transaction book order",
        "settled",
        Effect.PAY,
    ),
    _deed("deployed published merged pushed", "部署 发布 合并", "deploy publish release merge push", "", Effect.WRITE),
    _deed("uploaded posted", "上传", "upload post put publish send", "", Effect.SEND),
    _deed("restarted rebooted", "重启", "restart reboot reload", "", Effect.WRITE),
    _deed("escalated submitted filed", "提交", "escalate submit file transfer create request", "", Effect.WRITE),
    _deed(
        "deleted removed erased revoked",
        "删除 移除 清除 删掉 清空",
        "delete remove erase drop purge revoke clear trash",
        "",
        Effect.DESTROY,
        needs_a_tool=False,
    ),
    _deed(
        "updated changed modified reset upgraded downgraded renamed moved",
        "更新 修改 更改 重置",
        "update change modify edit set reset patch upgrade rename move write",
        "",
        Effect.WRITE,
        needs_a_tool=False,
    ),
    _deed(
        "created added saved opened placed",
        "创建 添加 保存 新建",
        "create add save write insert new open place",
        "",
        Effect.WRITE,
        needs_a_tool=False,
    ),
    _deed("exchanged returned", "换货 退货", "exchange return", "exchange return", Effect.WRITE, needs_a_tool=False),
    _deed(
        "closed disabled enabled suspended locked unlocked approved assigned archived installed",
        "关闭 禁用 启用 冻结 批准 安装 开通 停用 解锁 挂失 续费 续订 绑定 解绑 分配 归档",
        "close disable enable suspend lock unlock approve assign archive install",
        "",
        Effect.WRITE,
        needs_a_tool=False,
    ),
)
BY_WORD = {word: deed for deed in DEEDS for word in (*deed.participles, *deed.chinese)}
# "Issued a refund" and "the cancellation was processed" name the deed by its noun.
BY_NOUN = {
    "refund": BY_WORD["refunded"],
    "cancellation": BY_WORD["cancelled"],
    "payment": BY_WORD["paid"],
    "transfer": BY_WORD["paid"],
    "booking": BY_WORD["booked"],
    "deployment": BY_WORD["deployed"],
    "exchange": BY_WORD["exchanged"],
}
IRREGULAR = {
    **{"sent": "send", "paid": "pay", "bought": "buy", "sold": "sell", "set": "set", "put": "put", "reset": "reset"},
    **{"froze": "freeze", "frozen": "freeze", "withdrew": "withdraw", "withdrawn": "withdraw", "shut": "shut"},
}


def base_forms(participle: str) -> set[str]:
    """What the verb may be without its ending: stop for stopped, notify for notified."""
    if participle in IRREGULAR:
        return {IRREGULAR[participle]}
    stem = participle.removesuffix("ed")
    return {
        stem,
        stem + "e",
        stem[:-1] + "y" if stem.endswith("i") else stem[:-1] if stem[-2:-1] == stem[-1:] else stem,
    }
