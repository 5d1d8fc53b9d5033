from functools import partial

from pagekiln.aws import calls
from pagekiln.aws.scratch import use_empty_scratch
from pagekiln.convert.pool import BrowserPool
from pagekiln.model.settings import Settings

use_empty_scratch()
browsers = BrowserPool(Settings.from_env(concurrency=1, single_process=True))
handler = calls.stage_handler(partial(calls.convert, browsers), warm_up=browsers.warm_up)
