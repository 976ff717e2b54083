"""How demonstrations of the railway domain are worded."""

from thinkingbox import DemoGuide

_TOPICS = {
    **dict.fromkeys(["book_ticket", "book_family"], "[购票|买票]"),
    "book_student": "[学生票|购票]",
    "unpaid_order": "[这笔订单|订单支付]",
    "join_waiting_list": "候补",
    "leave_waiting_list": "[退出候补|取消候补]",
    **dict.fromkeys(["change_train", "change_destination"], "改签"),
    "change_origin": "变更出发地",
    "upgrade_seat": "[升席|升一等座]",
    **dict.fromkeys(["refund_ticket", "refund_group", "disrupted_train"], "退票"),
    "add_passenger": "添加乘车人",
    "correct_passenger": "[更正姓名|改名字]",
    "remove_passenger": "删除乘车人",
    "issue_invoice": "[开发票|发票]",
    "reissue_invoice": "[换开发票|发票]",
    "missing_points": "[补登积分|积分]",
    "late_compensation": "晚点补偿",
}

_MAY_COST_MONEY = [
    *("book_ticket", "book_family", "book_student", "unpaid_order", "join_waiting_list"),
    *("change_train", "change_destination", "change_origin", "upgrade_seat"),
]

_PAID = "<，[实付|支付了|共付]{request_id.pay_fen:stated}>"
_REFUNDED = "<，[退还|将退回|应退]{request_id.refund_fen:stated}>"
_OLD_TICKET = "<{request_id.ticket_id.passenger_id}的><{request_id.ticket_id.train_id}>车票"
_COMPLETED = {
    "购票": "[买好|订好]<{request_id.passenger_id}的><{request_id.train_id}>{request_id.seat_class}{request_id.fare_type}"
    + _PAID,
    "候补": "[提交|登记]<{request_id.passenger_id}的><{request_id.train_id}>{request_id.seat_class}候补" + _PAID,
    "退出候补": "[退出|取消]候补" + _REFUNDED,
    "改签": "把<{request_id.ticket_id.passenger_id}的>车票[改签到|改到]{request_id.train_id}" + _PAID + _REFUNDED,
    "升席": f"把{_OLD_TICKET}升为一等座{_PAID}<，抵扣{{request_id.points:stated}}积分>",
    "退票": f"[退掉|退好]{_OLD_TICKET}{_REFUNDED}",
    "添加乘车人": "添加乘车人{request_id.name}",
    "更正姓名": "把乘车人姓名[更正|改]为{request_id.name}",
    "删除乘车人": "删除乘车人{request_id.passenger_id}",
    "开票": "开[好|具]发票，抬头是{request_id.title}<，金额{request_id.amount_fen:stated}>",
    "换开发票": "换开发票，新抬头是{request_id.title}<，金额{request_id.amount_fen:stated}>",
    "发放积分": "发放{request_id.points_reason}<，共{request_id.points:stated}积分>",
}
"""What each kind of request has done, once the passenger has completed it in the app."""

_CHAPTERS = {
    "购票": ["request_booking"],
    "候补": ["request_waiting", "request_waiting_exit"],
    "改签": ["request_change"],
    "升席": ["request_upgrade"],
    "退票": ["request_refund"],
    "乘车人": ["request_new_passenger", "request_name_correction", "request_passenger_removal"],
    "发票": ["request_invoice", "request_reissue"],
    "积分": ["request_points"],
}

_ACTIONS = {
    **{tool: "" for tools in _CHAPTERS.values() for tool in tools},  # A request is told of once it is complete.
    **{
        f"{tool} request_id.kind={kind}": clause
        for tool in ("pay_request", "confirm_request", "scan_id_card")
        for kind, clause in _COMPLETED.items()
    },
    "create_service_record": "[登记了这一情况|做了服务记录|记录在案]",
    "switch_account": "切换到本人账号",
    "update_app": "更新App",
    "allow_camera": "开启相机权限",
    "verify_face": "完成人脸核验",
    "scan_student_card": "更新{name}的学生资质",
    "reject_request": "拒绝之前那份不能再用的申请",
}

guide = DemoGuide(
    topics=_TOPICS,
    questions={
        "phone_tail": "[账户的手机尾号|注册手机号的后四位|您账户绑定手机的尾号]",
        "travellers": "[乘车人的姓名|乘车人是哪位]",
        "leave_after": "[出行的时间要求|希望的出行时段]",
        "use_points": "是否使用积分",
        "company": "发票抬头",
        "pay_first": "[如需付款时的支付方式|需要付款时用哪种方式]",
    },
    asked_only_for={"pay_first": _MAY_COST_MONEY},
    names={"passenger": "{name}", "train": "{day}{number}次"},
    actions=_ACTIONS,
    on_users_behalf=["pay_request", "confirm_request", "scan_id_card"],
    refused={
        "unverified": "[验证码没有通过核验|您的身份没能通过核验]",
        "sold_out": "[符合要求的车票已经售完|没有符合要求的余票]",
        "duplicate": "同一乘车人当天同一区间已经有票，不能重复购票",
        "out_of_time": "[已经超过办理时限|已经过了规定的时限]",
        "used_up": "可办理的次数已经用完",
        "full": "名额已经满了",
        "expired_document": "证件已经过期",
        "counter_only": "这种情况须到车站窗口办理",
        "still_travelling": "这位乘车人还有未完成的行程",
        "too_soon": "还没到规定的期限",
        "not_travelled": "车票还没有使用，要乘车之后才能办",
        "not_eligible": "不符合办理条件",
        "not_needed": "系统里已经是您要的结果，无需再办",
    },
    may_refuse_in_part=True,
    refusals={
        ("YC-3", "none"): "列车晚点的时间没有达到补偿标准",
        ("GQ-1", True): "车票已经改签过，每张票只能改签一次",
        ("GQ-2", False): "已经过了改签的截止时间",
        ("GQ-5", False): "距发车太近，已超过变更到站的时限",
        ("TP-2", False): "已经过了退票的截止时间",
        ("HB-2", False): "距发车太近，已经过了候补的截止时间",
        ("HB-3", False): "您的候补单数量已达上限",
        ("FP-2", False): "已经超过开票和换开的期限",
        ("FP-6", False): "这张发票的换开次数已经用完",
        ("YC-4", False): "已经超过申请晚点补偿的期限",
        ("JF-3", True): "这张票的积分已经发放过，无需再办",
        ("CK-2", True): "这位乘车人已经在您的账户里，无需再添加",
        ("CK-3", False): "账户里的乘车人名额已满",
        ("CK-4", False): "姓名改动较大，须到车站窗口办理",
        ("CK-6", False): "这位乘车人添加的时间还不够长，未满删除的期限",
    },
    explanations={
        ("HB-1", True): "这趟车现在有余票，不用候补。",
        ("YC-1", True): "因列车停运或晚点而退的票，不收退票费。",
        ("TP-4", True): "乘车日期在客流高峰期间，退票费按高峰期的规定计算。",
        ("XS-1", False): "学生票只适用于家校区间的二等座。",
        ("XS-2", False): "学生票的优惠次数已经用完。",
    },
    rewordings={
        ".*已经办好。|这次的.*业务有一项没有办理.*": "",
        "候补不保证能兑现.*": "[候补不保证|提醒您，候补不一定]能兑现，[请留意|请您关注]结果。",
    },
    read_first=_CHAPTERS,
)
