"""Airflow's state inside an OpenCeres home, and the environment that points Airflow at it."""

import base64
import configparser
import hashlib
import json
import os
import secrets
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock

from openceres._resources import shipped_folder
from openceres.errors import InputError, OpenCeresError
from openceres.site.home import Home

ADMIN = "admin"
_BUNDLE = "airflow.dag_processing.bundles.local.LocalDagBundle"
_CONFIG = """\
# Airflow's settings for this home. OpenCeres writes this file once, and it is yours to edit.
# AIRFLOW__SECTION__KEY variables take precedence over it.

[core]
load_examples = False
parallelism = {parallelism}
hostname_callable = socket.gethostname
fernet_key = {fernet_key}
# One file holds every site's DAG, so a time-out on a busy machine would stop them all.
dagbag_import_timeout = 180

[api]
instance_name = OpenCeres
host = 127.0.0.1
port = 8080
default_wrap = True
# Swagger's page loads scripts from outside hosts.
enable_swagger_ui = False
secret_key = {secret_key}

[api_auth]
jwt_secret = {jwt_secret}

[dag_processor]
parsing_processes = 1
dag_file_processor_timeout = 300

[workers]
# A machine that is busy rendering can be slow to answer its own tasks.
execution_api_timeout = 30

[logging]
callsite_parameters =
namespace_levels = http.access=WARNING
"""


class AirflowHome:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.folder = home.airflow_dir
        self.logs = self.folder / "logs"
        self._config = self.folder / "airflow.cfg"
        self._own_dags = self.folder / "dags"
        self._passwords = self.folder / "simple_auth_manager_passwords.json.generated"
        self._prepared = self.folder / "prepared"

    def command(self, *arguments: str) -> list[str]:
        is_local = (self.setting("core", "executor") or "LocalExecutor") == "LocalExecutor"
        warm = arguments[:2] == ("celery", "worker") or (arguments[:1] == ("scheduler",) and is_local)
        module = "openceres.orchestration.warm" if warm else "airflow"
        # -P keeps a folder named airflow or openceres in the working directory from shadowing the package.
        return [sys.executable, "-P", "-m", module, *arguments]

    def environment(self, api_server: str | None = None) -> dict[str, str]:
        """What depends on where the home and the package lie is set here, so that either can move.

        `api_server` is where tasks reach that component directly, past any proxy.
        """
        bundles = [
            {"name": "dags-folder", "classpath": "openceres.airflow.SitesBundle", "kwargs": {}},
            {"name": "home", "classpath": _BUNDLE, "kwargs": {"path": str(self._own_dags), "refresh_interval": 30}},
        ]
        environment = {
            "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST": json.dumps(bundles),
            "AIRFLOW__CORE__PLUGINS_FOLDER": str(shipped_folder("plugins")),
            **os.environ,
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]),
            "OPENCERES_HOME": str(self.home.root),
            "AIRFLOW_HOME": str(self.folder),
            "AIRFLOW_CONFIG": str(self._config),
        }
        if api_server := api_server or os.environ.get("OPENCERES_API_SERVER"):
            # Airflow serves the tasks' API below the public address's path, even to those who come directly.
            path = urlsplit(self.setting("api", "base_url") or "").path.rstrip("/")
            environment["AIRFLOW__CORE__EXECUTION_API_SERVER_URL"] = f"{api_server.rstrip('/')}{path}/execution/"
        if not (self._uses_database_server() or self.setting("database", "sql_alchemy_connect_args")):
            environment["AIRFLOW__DATABASE__SQL_ALCHEMY_CONNECT_ARGS"] = "openceres.orchestration.sqlite.CONNECT_ARGS"
        return environment

    def setting(self, section: str, key: str) -> str | None:
        """An Airflow setting that the user made, read without importing Airflow."""
        if value := os.environ.get(f"AIRFLOW__{section}__{key}".upper()):
            return value
        parser = configparser.ConfigParser(interpolation=None)
        try:
            parser.read(self._config, encoding="utf-8")
        except (configparser.Error, UnicodeDecodeError) as error:
            raise InputError(f"{self._config} cannot be read. Fix it: {error}") from error
        return parser.get(section, key, fallback=None) or None

    def port(self) -> int:
        port = self.setting("api", "port") or "8080"
        if not port.isdecimal() or not 0 < int(port) < 2**16:
            raise InputError(f"Airflow's setting [api] port is {port!r}. Make it a port number.")
        return int(port)

    def create(self) -> None:
        """Writes the settings and the administrator's password, unless they exist."""
        try:
            self._own_dags.mkdir(parents=True, exist_ok=True)
            self.logs.mkdir(exist_ok=True)
            with self._lock():
                if not self._config.exists():
                    _write_secret(self._config, _new_config())
                if chosen := os.environ.get("OPENCERES_ADMIN_PASSWORD"):
                    self._set_password(chosen)
                elif self.password() is None:
                    self._set_password(secrets.token_urlsafe(12))
        except OSError as error:
            raise InputError(f"Cannot keep Airflow's state in {self.folder}: {error.strerror}.") from error

    def password(self) -> str | None:
        return self._logins().get(ADMIN)

    def prepare_database(self) -> None:
        """Migrates the home's own database and shows it the site files, if either changed since the last time.

        A database server may be shared with other installations, so only `airflow db migrate` migrates one.
        """
        if self._uses_database_server():
            return
        with self._lock():
            if self._prepared.exists() and self._prepared.read_text() == self._fingerprint():
                return
            log = self.logs / "prepare.log"
            with log.open("wb") as output:
                command = [sys.executable, "-P", "-m", "openceres.orchestration.database"]
                status = subprocess.call(command, env=self.environment(), stdout=output, stderr=subprocess.STDOUT)
            if status:
                raise OpenCeresError(f"Airflow's database could not be prepared. {ending_of(log)}")
            self._prepared.write_text(self._fingerprint())

    def database_address(self) -> str | None:
        """None where the home has no database yet, or only Airflow can tell its address."""
        if self._uses_database_server() or self.setting("database", "sql_alchemy_conn"):
            return self.setting("database", "sql_alchemy_conn")
        return f"sqlite:///{self.folder / 'airflow.db'}" if (self.folder / "airflow.db").exists() else None

    def _uses_database_server(self) -> bool:
        address = self.setting("database", "sql_alchemy_conn") or "sqlite"
        indirect = any(self.setting("database", f"sql_alchemy_conn_{kind}") for kind in ("cmd", "secret"))
        return indirect or not address.startswith("sqlite")

    def _fingerprint(self) -> str:
        files = sorted([*self.home.sites_dir.glob("*"), *self._own_dags.rglob("*.py")])
        state = [
            metadata.version("apache-airflow-core"),
            self.setting("database", "sql_alchemy_conn") or (self.folder / "airflow.db").exists(),
            shipped_folder("dags"),
            [(path, path.lstat().st_mtime_ns) for path in files],
        ]
        return hashlib.sha256(repr(state).encode()).hexdigest()

    def _logins(self) -> dict[str, str]:
        try:
            return dict(json.loads(self._passwords.read_text(encoding="utf-8") or "{}"))
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError) as error:
            raise InputError(f"{self._passwords} is not a JSON object of passwords. Fix or delete it.") from error

    def _set_password(self, password: str) -> None:
        if password != self.password():
            _write_secret(self._passwords, json.dumps(self._logins() | {ADMIN: password}))

    def _lock(self) -> FileLock:
        return FileLock(self.folder / "prepare.lock")


def ending_of(log: Path) -> str:
    lines = log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
    return "\n".join([f"{log} ends with:", *lines[-12:]])


def _new_config() -> str:
    return _CONFIG.format(
        parallelism=min(max(os.cpu_count() or 2, 2), 8),
        fernet_key=base64.urlsafe_b64encode(secrets.token_bytes(32)).decode(),
        secret_key=secrets.token_hex(32),
        jwt_secret=secrets.token_hex(64),
    )


def _write_secret(path: Path, text: str) -> None:
    partial = path.with_name(path.name + ".partial")
    partial.touch(mode=0o600)
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)
