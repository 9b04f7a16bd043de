import pytest


@pytest.fixture(autouse=True)
def _needs_a_plain_build(command):
    if b"__asan_init" in command.path.read_bytes():
        pytest.skip("ASan has its own allocator, and cannot run under a cap on memory")
