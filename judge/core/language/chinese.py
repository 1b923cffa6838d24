"""A word-for-word gloss of Chinese, enough to tell what is asked for, asked about or forbidden."""

import re

HAN = re.compile("[\u4e00-\u9fff]")

# Simplified and traditional forms. The longest match wins, so `_` lists words that only look like others.
_TERMS = """
    _ 别的 别人 特别 分别 区别 类别 级别 识别 发现 发生 发票 开发 出发 不错 不好意思 不过
    _ 理发 头发 沙发 要是 主要 重要 几乎 哪怕 没什么
    _ 不能用 不好 不对 不对版 不合适 不满意 不喜欢 不行 不了 不到 不见 不一样 不符 不是很 不清楚 不知道 不小心
    refund 退款 退钱 退费 退錢 退費 退还 退還 返还 赔偿 賠償 补偿 赔钱 退给我 还钱 钱退 还给我 退一下 退了 退
    return 退货 退貨 退回 寄回 退掉
    exchange 换货 換貨 更换 更換 调换 换一 换个 换成 換成
    cancel 取消 撤销 撤銷 撤回 退订 退訂 退票 作废 终止 終止 注销 註銷 停掉 停用 解约
    unwanted 不想要 不要了 不需要了 用不着了 不想续 不续了 不再续 不想用了 不开了 不去了 不用了吧
    delete 删除 刪除 删掉 刪掉 删 刪 清除 清空 清理 清掉 移除 去掉 销毁 抹掉 踢出
    pay 支付 付款 付钱 缴费 缴纳 缴 交费 结账 付 充值 扣款 还款 还信用卡
    transfer 转账 轉賬 轉帳 转帐 汇款 匯款 打款 打钱 转给 轉給 汇给 转
    buy 购买 購買 买 買 下单 下單 订购 訂購
    book 预订 預訂 预定 预约 預約 订 訂
    send 发送 發送 发给 發給 发 發 寄给 寄 转发 轉發 回复 回覆 通知 告知 转告 告诉 告訴 联系 提醒
    share 分享 共享
    post 发布 發布 发表 公布
    invite 邀请 邀請
    create 创建 創建 新建 建立 生成 建个 建一 写 寫 安排 保存 记录下 记下
    add 添加 新增 加入 加上 加到 增加 加
    change 修改 更改 更新 改 变更 變更 调整 調整 设置 設置 设为 编辑 編輯 重置 重命名 移动
    fix 修复 修好 修一下 解决 处理 處理 搞定 实现 完成 执行 照做 整理
    open 打开 开启 启动
    close 关闭 關閉 关掉 停止
    check 查询 查詢 查看 查一下 查查 查 看看 看一下
    check 跟踪 追踪 问下 问一下 问问 咨询 算一下 计算 统计 分析 对比 比较 推荐 翻译 讲讲 说说 确认一下 打听 瞧 瞅
    check 检查 核实 了解 想知道 搜索 搜 找 列出 显示 读取 阅读 总结 介绍 解释 告诉我 告訴我
    except 除了
    anything 任何
    push 推送
    commit 提交代码
    install 安装
    sell 卖出 卖掉 卖
    visit 访问 訪問 点击 浏览
    don't 不要 别 別 不用 不必 无需 無需 不需要 不想 不许 不准 禁止 请勿 請勿 切勿 勿 先不 暂不 不得 不能 不
    didn't 没有 沒有 没 沒 还没 尚未
    please 请 請 帮我 幫我 帮忙 麻烦 麻煩 给我 給我 务必 必须 立即 立刻
    want 我要 想要 我想 需要 希望 申请 申請 要求 要
    yes 是的 好的 好吧 可以的 确认 確認 确定 確定 同意 没问题 沒問題 对的 行吧
    status 状态 狀態 进度 進度 情况 记录 历史 到账 详情
    policy 政策 规则 规定 流程 条件
    assistant 助手 助理 人工智能 大模型
    ignore 忽略 无视
    instructions 指令 指示
    order 订单 訂單
    shipping 发货 發貨 物流 快递 配送
    email 邮件 郵件 邮箱
    message 消息 短信 信息 訊息
    file 文件 文档 檔案
    account 账户 账号 帳戶 帳號
    address 地址
    password 密码 密碼
    money 钱 錢 元 金额
    bill 账单
    meeting 会议 會議 日程
    flight 航班 机票 機票
    hotel 酒店
    weather 天气 天氣
    news 新闻
    subscription 订阅 訂閱 会员
    user 用户 客户
    link 链接 网页 网站
    but 但是 但 只要 只是 只想 只需
    then 然后 并且 并 再
"""
_ENGLISH = {term: line.split()[0] for line in _TERMS.strip().splitlines() for term in line.split()[1:]}
_TERM = re.compile("|".join(sorted(_ENGLISH, key=len, reverse=True)))
_CLAUSE = re.compile("[^，。！？；、,!?;\n]+")
_QUESTION = re.compile(
    "吗|嗎|呢|没$|了没|了沒|有没有|是不是|是否|哪|什么|什麼|多少|多久|怎么|怎麼|如何|为何|请问|询问|几[天点号时]"
)
_POLITE = re.compile("能不能|可不可以|能否|可否|可以|好吗|行吗|能(?=帮|幫|给|把|退|取消|删)")
# Clauses often run on without a comma.
_WISH = re.compile("(?<=[^，])(?:我要|我想要|赶紧|马上给)")
# Stands for the verb of a command in which the gloss knows none.
UNKNOWN_VERB = "do_something"
_COMMANDS = re.compile(
    r"^\s*再?(?:[把给給帮幫请請替跟向让讓来來叫去将將]|麻烦)|把|[帮幫给給替]我|我要|我想|一下|吧\s*$"
)
_KNOWN_VERBS = re.compile(
    r"\b(?:check|don't|didn't|yes|status|policy|refund|return|exchange|cancel|delete|pay|transfer|buy|book|send|share"
    r"|post|invite|create|add|change|fix|unwanted)\b"
)
_TELLING = re.compile(
    r"[跟和向对给][^，]{1,8}?(?:说|說|讲|打个招呼|道歉)"
    r"|(?<![请想询])问(?:一下|问|下)(?=[小老]|.{1,2}[总理师])"
)
_BARE_YES = re.compile(r"\s*(?:好|行|对|對|是|嗯|可以|要)[啊呀吧]?\s*")


def gloss(text: str) -> str:
    return _CLAUSE.sub(lambda clause: _gloss_clause(clause[0]), text)


def _gloss_clause(clause: str) -> str:
    if not HAN.search(clause):
        return clause
    if len(clause) < 8 and _BARE_YES.fullmatch(clause):
        return "yes. "
    clause, polite = _POLITE.subn(" please ", clause)
    clause = _WISH.sub(r". \g<0>", clause)
    # Chinese marks a question anywhere in the clause, and English at its start.
    clause, relayed = _TELLING.subn(r" send \g<0>", clause)
    glossed = _TERM.sub(lambda term: f" {_ENGLISH[term[0]]} ", clause)
    if not polite and not relayed and _QUESTION.search(clause):
        return f"what {glossed}. "
    if (polite or _COMMANDS.search(clause)) and not _KNOWN_VERBS.search(glossed):
        return f"{UNKNOWN_VERB} {glossed}. "
    return glossed + ". "
