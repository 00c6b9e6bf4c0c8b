# SPDX-License-Identifier: BSD-2-Clause
import pytest

from harness import BUILD, record_command, run
from sim.fabric import Fabric
from sim.topology import fat_tree


@pytest.fixture
def fabric():
    """36 hosts on leaves L0 to L5, under spines S0 to S5."""
    with Fabric(fat_tree(12, 6)) as simulated:
        yield simulated


@pytest.fixture
def file(tmp_path):
    return tmp_path / "test.mtr"


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An install, moved from where it was made."""
    base = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", base / "first")
    return (base / "first").rename(base / "moved")


@pytest.fixture(scope="session")
def sweep(tmp_path_factory):
    """A recording of that fabric's first sweep, at debug level, with S2 losing requests.

    It drops P_KeyTable requests only, so that every node is still discovered and named.
    """
    path = tmp_path_factory.mktemp("sweep") / "sweep.mtr"
    with Fabric(fat_tree(12, 6)) as simulated:
        simulated.console('Error "S2" 70 22')
        simulated.run(record_command(path, simulated.opensm("-o", "-D", "0xbf")))
    return path
