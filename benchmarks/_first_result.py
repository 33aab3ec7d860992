"""Runs in Windows Python: the seconds from starting the add-in's server to its first result."""

import time

import pythoncom  # noqa: F401 (the client's own import is not the server's time)

from pivot_predict.hosts.excel.installation import this_installation
from pivot_predict.hosts.excel.windows.server import call_udf, started

installation = this_installation()
start = time.perf_counter()
with started(installation) as server:
    result = call_udf(server, "PIVOT_PREDICT", (10.0, 0.3, 0.4, 0.975))
    print(time.perf_counter() - start, result)
