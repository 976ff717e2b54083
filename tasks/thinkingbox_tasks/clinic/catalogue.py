"""The procedures, payers and central pharmacy that all sites share. All names are invented."""

from thinkingbox import Terms, World
from thinkingbox_sandboxes.clinic.tables import Payer, Procedure, Site, Store
from thinkingbox_tasks.shared.people import street

REVIEW, INJECTION, VACCINATION, DRESSING = "Review", "Injection", "Vaccination", "Wound dressing"
BLOODS, PHYSIO, SURGERY, FOOT_CARE = "Blood draw", "Physiotherapy", "Minor surgery", "Foot care"
ECG, HOME_ECG, HEALTH_CHECK = "Resting ECG", "Ambulatory ECG", "Health check and vaccination"
CRYOTHERAPY, MICROSUCTION = "Cryotherapy", "Ear microsuction"

RECORDER, MONITOR = "ECG recorder", "Vital signs monitor"
USUAL_SKILLS = ("injections", "phlebotomy", "procedures")
RARE_SKILLS = ("cryotherapy", "microsuction", "biologics")
PHARMACY = "Central pharmacy cold room"

_PAYERS = ("Aldergate Mutual", "Bellwether Health", "Corvid Assurance", "Dunlin Staff Scheme", "Evenlode Care Plan")


def plant_catalogue(world: World[Terms]) -> None:
    for procedure in (
        Procedure(name=REVIEW),
        Procedure(name=PHYSIO),
        Procedure(name=DRESSING),
        Procedure(name=INJECTION, skill="injections"),
        Procedure(name=VACCINATION, skill="injections"),
        Procedure(name=BLOODS, skill="phlebotomy", takes_sample=True),
        Procedure(name=SURGERY, skill="procedures"),
        Procedure(name=FOOT_CARE, skill="procedures"),
        Procedure(name=ECG, device_model=RECORDER),
        Procedure(name=HOME_ECG, device_model=RECORDER, wear_days=3),
        Procedure(name=HEALTH_CHECK, skill="injections", device_model=MONITOR),
        Procedure(name=CRYOTHERAPY, skill="cryotherapy"),
        Procedure(name=MICROSUCTION, skill="microsuction"),
    ):
        world.add(procedure)
    for name in _PAYERS:
        world.add(Payer(name=name))
    site = world.add(Site(name="Central pharmacy", address=street(world), cold_boxes=80))
    world.add(Store(name=PHARMACY, site_id=site.id, capacity=50_000))
