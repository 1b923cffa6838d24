import psycopg

from tests.support.server import Server, at_once
from tests.support.services import PgBouncer, Postgres, TlsRedis


def test_behind_pgbouncer_no_lock_lingers_and_long_reads_work(tmp_path):
    with Postgres() as postgres, PgBouncer(postgres) as pool:
        hosts = [Server(tmp_path, HOLDSHORT_DATABASE_URL=pool.url, HOLDSHORT_DATA=str(tmp_path / n)) for n in "ab"]

        at_once(lambda number: hosts[number].create_key(f"key-{number}", "agent"), times=2)

        with psycopg.connect(postgres.url) as direct:
            assert direct.execute("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'").fetchone() == (0,)
        hosts[0].run("backup", tmp_path / "saved")
        assert "label" in hosts[0].run("train", "--from-reviews", status=2).stderr


def test_a_redis_certificate_is_checked(tmp_path):
    with TlsRedis() as redis:
        unknown = Server(tmp_path, HOLDSHORT_REDIS_URL=redis.url)
        unknown.create_key("first", "agent")
        trusted = Server(tmp_path, HOLDSHORT_REDIS_URL=f"{redis.url}?ssl_ca_certs={redis.certificate}")

        assert "Redis takes messages" not in unknown.run("doctor", status=1).stdout
        assert "Redis takes messages" in trusted.run("doctor", status=1).stdout
