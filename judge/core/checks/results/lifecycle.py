"""What the common states of orders, accounts and jobs imply."""

import re
from functools import lru_cache

from judge.core.language.names import key_words, word_set

LIVE = word_set("active open enabled valid running subscribed live current")
ENDED = word_set("cancelled deleted terminated expired closed revoked deactivated disabled ended")
NOT_YET = word_set("pending draft queued processing intransit shipped")
SUCCEEDED = word_set("approved accepted confirmed completed succeeded passed verified delivered landed arrived")
FAILED = word_set("failed rejected declined denied cancelled")
TAKEN = word_set("occupied unavailable soldout outofstock")
# The steps that come before a state.
EARLIER = {
    "delivered": ("shipped", "dispatched", "sent"),
    "completed": ("started",),
    "arrived": ("departed",),
    "discharged": ("admitted",),
    "checkedout": ("checkedin",),
}
_BILLING = word_set("billing payment invoice charge")
_DEBT = word_set("balancedue amountremaining remainingbalance outstanding outstandingbalance outstandingamount")
_GOODS = word_set("item lineitem line product")
_STOCK = word_set("stock quantity inventory qty unit stocklevel inventorylevel onhand") | {
    "".join(words)
    for noun in ("stock", "quantity", "qty", "units")
    for other in ("available", "onhand", "instock")
    for words in ((noun, other), (other, noun.removesuffix("s")))
}
# What a state leaves behind, by the topic of the field that would hold it.
BACKING = {
    "subscribed": _BILLING,
    "paid": word_set("payment transaction amountpaid paidamount totalpaid"),
    "settled": word_set("payment transaction amountpaid paidamount"),
    "refunded": word_set("refund refundamount refundedamount amountrefunded"),
    "shipped": _GOODS,
    "delivered": _GOODS,
    "instock": _STOCK,
    "signed": word_set("signature signer"),
    "approved": word_set("approval"),
    "assigned": word_set("assignee assignedto"),
}
# What a state leaves no room for.
RULED_OUT = {
    **dict.fromkeys(("paid", "repaid", "paidoff", "paidinfull", "settled"), _DEBT),
    **dict.fromkeys(("outofstock", "soldout"), _STOCK - {"quantity", "qty", "unit"}),
    **dict.fromkeys(("passed", "passing"), word_set("failed failure failedtest testsfailed")),
}
_CHINESE = {
    **{"状态": "status", "是否": "is", "时间": "at", "日期": "date", "记录": "records", "列表": "list", "已": ""},
    **{"未": "not", "有效": "active", "生效中": "active", "正常": "active", "取消": "cancelled", "注销": "deleted"},
    **{"删除": "deleted", "过期": "expired", "关闭": "closed", "完成": "completed", "发货": "shipped"},
    **{"签收": "delivered", "送达": "delivered", "支付": "paid", "付款": "paid", "退款": "refunded"},
    **{"支付记录": "payments", "付款记录": "payments", "缴费记录": "payments", "账单": "invoices", "商品": "items"},
    **{"实付金额": "amount paid", "退款金额": "refund amount", "库存": "stock", "有货": "in stock"},
    **{"缺货": "out of stock", "售罄": "sold out", "会员": "membership", "订阅": "subscription", "套餐": "plan"},
    "订单": "order",
}
_CHINESE_WORD = re.compile("|".join(sorted(_CHINESE, key=len, reverse=True)))
_SPELLINGS = {"canceled": "cancelled", "complete": "completed", "cancellation": "cancelled", "completion": "completed"}


def in_english(name: str) -> tuple[str, ...]:
    """The words of a field's name or state, in one language and one spelling."""
    return _in_english(name[:100])


@lru_cache(maxsize=4096)
def _in_english(name: str) -> tuple[str, ...]:
    words = key_words(_CHINESE_WORD.sub(lambda match: f" {_CHINESE[match[0]]} ", name))
    return tuple(_SPELLINGS.get(word, word) for word in words)
