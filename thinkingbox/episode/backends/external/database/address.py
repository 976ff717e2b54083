"""The address of a service's database, in the forms that services' own settings have it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import sqlalchemy as sa

from thinkingbox.base.errors import InputError
from thinkingbox.base.extras import require_extra
from thinkingbox.base.network import is_loopback
from thinkingbox.base.records.serialization import digest
from thinkingbox.episode.backends.external.database.engine import LOCK_TIMEOUT, Database, DatabaseError
from thinkingbox.episode.backends.external.database.postgres import Postgres
from thinkingbox.episode.backends.external.database.sqlite_file import SqliteFile

_FORMS = "It must be like postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE, or be a SQLite file's path."
_OPTIONS_OF_PRISMA = ("schema", "connection_limit", "pool_timeout")
_DISPOSABLE = "disposable"
_TEST_NAME = re.compile(r"(?<![a-z])test(s|ing|db)?(?![a-z])")


@dataclass(frozen=True, repr=False)
class DatabaseAddress:
    url: sa.URL
    file: Path | None = None

    @classmethod
    def parse(cls, text: str, folder: Path) -> Self:
        """Read a URL, whatever driver it names, or a path. A relative path starts from `folder`.

        An error never quotes the text, which may hold a password.
        """
        try:
            url = sa.make_url(text) if "://" in text else sa.URL.create("sqlite", database=text)
        except (sa.exc.ArgumentError, ValueError):
            raise ValueError(f"this cannot be read. {_FORMS}") from None
        kind = url.get_backend_name()
        if kind in ("postgres", "postgresql"):
            if "@" in (url.host or ""):
                raise ValueError("write an @ in the password as %40.")
            require_extra("postgres", "A PostgreSQL database", "psycopg")
            _require_test_database(url)
            url = url.difference_update_query([*_OPTIONS_OF_PRISMA, _DISPOSABLE])
            return cls(url.set(drivername="postgresql+psycopg"))
        if kind not in ("sqlite", "sqlite3"):
            raise ValueError(f"thinkingbox resets PostgreSQL and SQLite. For {kind}, write hooks, as servers.md shows.")
        if not url.database or "=" in url.database or url.database == ":memory:":
            raise ValueError(f"this names no file. {_FORMS}")
        file = (folder / Path(url.database).expanduser()).resolve()
        if not file.is_file() or file.suffix.lower() == ".sql":
            raise ValueError(f"there is no SQLite file {file}. Name the file that the running service uses.")
        return cls(sa.URL.create("sqlite", database=file.as_uri(), query={"mode": "rw", "uri": "true"}), file)

    def __str__(self) -> str:
        return str(self.file or self.url.database or "postgresql")

    @property
    def fingerprint(self) -> str:
        """Stands for the database in the names of files."""
        return digest(self.url.render_as_string(hide_password=True))

    def connect(self) -> Database:
        # Prepared statements would outlive the backup table, which each trial makes anew.
        options = {"connect_timeout": LOCK_TIMEOUT, "prepare_threshold": None}
        if self.file:
            options = {"timeout": LOCK_TIMEOUT, "check_same_thread": False}
        engine = sa.create_engine(self.url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT", connect_args=options)
        try:
            connection = engine.connect()
        except sa.exc.SQLAlchemyError as error:
            raise DatabaseError(str(self), error) from None
        try:
            return SqliteFile(connection, self.file) if self.file else Postgres(connection, str(self))
        except (InputError, DatabaseError):
            connection.close()
            raise


def _require_test_database(url: sa.URL) -> None:
    """Refuse a database on another machine that nothing marks as one for tests. `.env` files often name a shared one."""
    if url.normalized_query.get(_DISPOSABLE) == ("true",) or _TEST_NAME.search((url.database or "").lower()):
        return
    hosts = _hosts_of(url)
    if hosts is None or not all(map(_is_this_machine, hosts)):
        raise ValueError(
            f"this database {'may be' if hosts is None else 'is'} on another machine, and its name does not say `test`. "
            "Each trial rewrites it, and undoes what others write meanwhile. If nothing else uses it, add the option "
            f"{_DISPOSABLE}=true to its URL, as in postgresql://HOST/NAME?{_DISPOSABLE}=true."
        )


def _hosts_of(url: sa.URL) -> list[str] | None:
    """Return the hosts that libpq would try, or None if a service file names them."""

    def option(name: str) -> str:
        return ",".join(url.normalized_query.get(name, ()))

    named = option("hostaddr") or os.environ.get("PGHOSTADDR") or option("host") or url.host
    if not named and (option("service") or os.environ.get("PGSERVICE")):
        return None
    return (named or os.environ.get("PGHOST", "")).split(",")


def _is_this_machine(host: str) -> bool:
    """Whether a host is loopback or a socket's folder."""
    return not host or host.startswith(("/", "@")) or is_loopback(host) or is_loopback(host.partition(":")[0])
