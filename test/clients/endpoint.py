"""A server to connect to, and where the clients are installed."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
TOOLS = ROOT / ".tools"


@dataclass
class Endpoint:
    host: str
    port: int
    password: str
    database: str = "ursus"
    user: str = "ursus"

    @classmethod
    def parse(cls, url):
        parts = urlsplit(url)
        return cls(parts.hostname, parts.port, parts.password, parts.path[1:], parts.username)

    def url(self, scheme="postgresql"):
        return f"{scheme}://{self.user}:{self.password}@{self.host}:{self.port}/{self.database}"

    def environment(self):
        return os.environ | {
            "PGHOST": self.host,
            "PGPORT": str(self.port),
            "PGUSER": self.user,
            "PGPASSWORD": self.password,
            "PGDATABASE": self.database,
            "DO_NOT_TRACK": "1",
        }

    def sql(self, text):
        """Runs statements, and returns the rows of the first if it has any."""
        with psycopg.connect(self.url(), autocommit=True) as connection:
            cursor = connection.execute(text)
            return cursor.fetchall() if cursor.description else None

    def run(self, *command, **options):
        """Returns what a program prints. It finds the server through libpq's variables."""
        environment = self.environment() | options.pop("env", {})
        done = subprocess.run(command, env=environment, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
        return done.stdout
