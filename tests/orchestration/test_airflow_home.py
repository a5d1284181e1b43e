import socket
import stat
import subprocess
import sys

import pytest

from openceres.errors import InputError
from openceres.orchestration.airflow_home import AirflowHome
from openceres.orchestration.dag_states import dag_states_of
from openceres.site.home import Home
from tests.support.airflow import OPENCERES, write_site_file


@pytest.fixture
def airflow(tmp_path):
    airflow = AirflowHome(Home(tmp_path / "home"))
    airflow.create()
    return airflow


def test_secrets_are_private_and_differ_between_homes(airflow, tmp_path):
    other = AirflowHome(Home(tmp_path / "other"))
    other.create()
    assert airflow.password() != other.password()
    assert airflow.setting("api_auth", "jwt_secret") != other.setting("api_auth", "jwt_secret")
    secret_files = [airflow.folder / "airflow.cfg", *airflow.folder.glob("*passwords*")]
    assert [stat.S_IMODE(file.stat().st_mode) for file in secret_files] == [0o600, 0o600]


def test_the_users_settings_and_password_are_kept(airflow):
    config, password = airflow.folder / "airflow.cfg", airflow.password()
    config.write_text(config.read_text().replace("port = 8080", "port = 9001"))
    airflow.create()
    assert (airflow.port(), airflow.password()) == (9001, password)


def test_a_password_can_be_chosen(airflow, monkeypatch):
    monkeypatch.setenv("OPENCERES_ADMIN_PASSWORD", "chosen")
    airflow.create()
    assert airflow.password() == "chosen"


def test_another_airflow_of_the_user_is_not_touched(airflow, monkeypatch):
    monkeypatch.setenv("AIRFLOW_HOME", "/elsewhere")
    monkeypatch.setenv("AIRFLOW_CONFIG", "/elsewhere/airflow.cfg")
    environment = airflow.environment()
    assert environment["AIRFLOW_HOME"] == str(airflow.folder)
    assert environment["AIRFLOW_CONFIG"] == str(airflow.folder / "airflow.cfg")


def test_a_database_server_is_never_migrated_unasked(airflow, monkeypatch):
    monkeypatch.setenv("AIRFLOW__DATABASE__SQL_ALCHEMY_CONN", "postgresql://db.example/airflow")
    airflow.prepare_database()
    assert not list(airflow.logs.iterdir())


@pytest.mark.parametrize("text", ["port = 1", "[api]\nport = eighty"])
def test_a_broken_config_is_explained(airflow, text):
    (airflow.folder / "airflow.cfg").write_text(text)
    with pytest.raises(InputError, match=r"airflow\.cfg|\[api\] port"):
        airflow.port()


def test_up_refuses_a_taken_port(airflow):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        arguments = ["up", "--home", airflow.home.root, "--port", str(taken.getsockname()[1])]
        result = subprocess.run([*OPENCERES, *arguments], capture_output=True, text=True)
    assert result.returncode == 2
    assert "--port" in result.stderr


@pytest.mark.airflow
def test_a_dag_that_drains_is_told_from_one_that_is_due(airflow, tmp_path):
    home = Home(tmp_path / "home")
    for site in ("draining", "active"):
        write_site_file(home, site, "https://shop.example/")
    airflow.prepare_database()
    drain = """from airflow.models.dag import DagModel; from airflow.utils.session import create_session
with create_session() as session: DagModel.start_drain("openceres_draining", session=session)"""
    subprocess.run([sys.executable, "-c", drain], env=airflow.environment(), check=True)
    assert {site: state.draining for site, state in dag_states_of(home).items()} == {"draining": True, "active": False}
