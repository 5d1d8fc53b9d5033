"""The sign stage, and the certificates that it needs."""

import logging
import warnings

# pyHanko imports DSA, which is never used here, and users would see cryptography's warning at each start.
warnings.filterwarnings("ignore", "DSA is deprecated", module="pyhanko")
# It logs, with a traceback, each fault that it also raises or reports.
for _name in ("pyhanko", "pyhanko_certvalidator"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)
