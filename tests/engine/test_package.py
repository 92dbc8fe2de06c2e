import subprocess
import sys

import pdfe


def test_importing_the_package_loads_no_large_library():
    program = "import sys, pdfe; assert not {'numpy', 'numba', 'sklearn', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_manuals_modules_need_no_import_of_their_own():
    program = "import pdfe; assert issubclass(pdfe.errors.InputError, ValueError) and pdfe.work.threads"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_every_public_name_exists_and_is_offered_for_completion():
    assert {"EDR", "errors", "grids", "plots"} <= set(dir(pdfe))
    for name in pdfe.__all__:
        assert getattr(pdfe, name).__name__.rpartition(".")[2] == name
