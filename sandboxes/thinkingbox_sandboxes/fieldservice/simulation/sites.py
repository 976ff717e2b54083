"""When a site is in use and open."""

from datetime import date

from thinkingbox_sandboxes.fieldservice.tables import Site
from thinkingbox_sandboxes.shared.dates import weekday_name


def is_occupied(site: Site, day: date) -> bool:
    return (site.opens_on or date.min) <= day < (site.closes_on or date.max)


def is_open(site: Site, day: date) -> bool:
    return is_occupied(site, day) and weekday_name(day) in site.open_days
