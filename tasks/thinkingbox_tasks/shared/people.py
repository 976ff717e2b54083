"""Invented people and places."""

from dataclasses import dataclass
from typing import Any

from thinkingbox import World
from thinkingbox_sandboxes.shared.identity import Credential

FIRST_NAMES = """
    Adaeze Alonso Amira Anders Beatriz Callum Chiara Dariusz Delphine Devika Eamon Elif Farid Freya Gideon Hana
    Idris Imogen Jasper Joaquin Kamala Keiko Lars Leila Lucian Maeve Malik Marisol Nadia Nikhil Odette Omar Paloma
    Quentin Renata Rohan Saoirse Soren Tamsin Thabo Ursula Viktor Wanjiru Wesley Ximena Yara Yusuf Zofia
""".split()
LAST_NAMES = """
    Abernathy Achterberg Balogun Brannigan Castellano Chaudhry Dembinski Drummond Eriksen Fairweather Fontaine
    Galloway Guerrero Halloran Hashimoto Ibarra Jablonski Kettering Kowalczyk Lindqvist Lockhart Mbeki Montague
    Nakagawa Novak Okonkwo Ormsby Pellerin Quiroga Rasmussen Rourke Sandoval Szabo Thackeray Trevino Underhill
    Valdez Vasquez Whitlock Winslow Yardley Zamora
""".split()
STREETS = """
    Alder Bramble Cobble Dovetail Ember Fernhill Gorse Heron Inkwell Juniper Kestrel Lantern Millrace Nettle Orchard
    Pinfold Quarry Rookery Saddler Tanner Vesper Wicket
""".split()
TOWNS = """
    Ashbury Brackenford Calloway Dunmere Eastwick Fallowby Glenrowan Harrowgate Ivydale Kingsmere Larchmont Marlowe
    Northam Oakhaven Pemberly Redfern Stonebridge Thornbury Westerly
""".split()


@dataclass(frozen=True)
class Person:
    name: str
    email: str
    phone: str


def person(world: World[Any], name: str | None = None) -> Person:
    """Invent a person. Pass a `name` to get a namesake with other contact details."""
    name = name or f"{world.pick(*FIRST_NAMES)} {world.pick(*LAST_NAMES)}"
    first, last = name.lower().split()
    mailbox = world.pick(f"{first}.{last}", f"{first[0]}{last}", f"{first}{last[0]}", f"{last}.{first}")
    email = f"{mailbox}{world.between(10, 9999)}@example.{world.pick('com', 'net', 'org')}"
    return Person(name, email, f"({world.between(201, 989)}) 555-01{world.between(0, 99):02}")


def street(world: World[Any]) -> str:
    return f"{world.between(2, 980)} {world.pick(*STREETS)} {world.pick('Way', 'Row', 'Walk', 'Loop', 'Run')}"


def town(world: World[Any]) -> str:
    return world.pick(*TOWNS)


def support_code(world: World[Any], person_id: str) -> str:
    """Plant the code that `verify_identity` checks for a person, and return it."""
    return world.add(Credential(person_id=person_id, support_code=str(world.between(100_000, 999_999)))).support_code
