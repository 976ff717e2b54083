"""The passenger's tools that get the app ready. One that was not needed changes nothing."""

from thinkingbox import Db, Refusal, tool
from thinkingbox_sandboxes.railway.app.phone import Document, device, open_camera, signed_in_account
from thinkingbox_sandboxes.railway.app.screens import Screen
from thinkingbox_sandboxes.railway.tables import Account, Passenger
from thinkingbox_sandboxes.railway.tools.arguments import PhoneTail


@tool(writes=True)
def switch_account(db: Db, phone_tail: PhoneTail) -> Screen:
    """切换到这部手机上保存的某个账号。"""
    for saved in device(db).saved_accounts:
        account = db.require(Account, saved)
        if account.phone.endswith(phone_tail):
            device(db).account_id = account.id
            return {"当前账号": f"{account.name} {account.phone}"}
    raise Refusal("这部手机上没有保存该账号，无法切换。")


@tool(writes=True)
def update_app(db: Db) -> Screen:
    """把App更新到最新版本。"""
    device(db).up_to_date = True
    return {"版本": "已是最新"}


@tool(writes=True)
def allow_camera(db: Db) -> Screen:
    """允许App使用相机。"""
    device(db).camera_allowed = True
    return {"相机权限": "已开启"}


@tool(writes=True)
def verify_face(db: Db) -> Screen:
    """在App里做人脸核验。"""
    open_camera(db)
    signed_in_account(db).face_check_due = False
    return {"提示": "人脸核验已通过。"}


@tool(writes=True)
def scan_student_card(db: Db, name: str) -> Screen:
    """在App里扫描某位乘车人的学生证，更新其学生资质。"""
    open_camera(db)
    for card in db.find(Document, kind="学生证", name=name):
        if card.valid_until < db.today:
            raise Refusal("这本学生证已过有效期，核验未通过。")
        for passenger in db.find(Passenger, account_id=signed_in_account(db).id, name=name, id_tail=card.id_tail):
            passenger.student_until = card.valid_until
            return {"提示": "学生资质核验已通过。", "有效期至": str(card.valid_until)}
    raise Refusal("没有找到这位乘车人的学生证。")
