"""A station's dashboard on a free port."""

import socket
import threading
from contextlib import contextmanager

import uvicorn

from benchmarks.waiting import wait_until
from pollenmon.monitor.access.accounts import Accounts
from tests.monitor.station.harness import running_station


@contextmanager
def served(site, app):
    """Gives what has a `station` its `url`, a `link` that logs in, and the operator's `password`."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        accounts = Accounts(site.station.data_dir)
        site.url, site.password = f"http://127.0.0.1:{listener.getsockname()[1]}", accounts.add_operator("operator")
        site.link = accounts.login_link(site.url)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started, "the server")
            yield site
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def running_site(folder, changes):
    with running_station(folder, changes) as site, served(site, site.client.app):
        yield site
