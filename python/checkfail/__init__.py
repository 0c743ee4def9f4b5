"""Finds the first error in an ML crash log, why it happened, and what to do.

>>> result = checkfail.diagnose(pathlib.Path("train.log"))
>>> result.cause.id
'build.cpu-only'

Each call runs the `checkfail` program, and imports no framework. None raises: see `Diagnosis.error`.
"""

from checkfail._api import diagnose, probe
from checkfail._hooks import install_excepthook, load_ipython_extension, unload_ipython_extension
from checkfail._results import Cause, Diagnosis, Fix, Frame, Origin, ProbeReport, ProbeResult

__all__ = [
    "Cause",
    "Diagnosis",
    "Fix",
    "Frame",
    "Origin",
    "ProbeReport",
    "ProbeResult",
    "diagnose",
    "install_excepthook",
    "load_ipython_extension",
    "probe",
    "unload_ipython_extension",
]
