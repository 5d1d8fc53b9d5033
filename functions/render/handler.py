from functools import partial

from pagekiln.aws import calls
from pagekiln.model.settings import Settings
from pagekiln.render.pool import WorkerPool

handler = calls.stage_handler(partial(calls.render, WorkerPool(Settings.from_env(concurrency=1))))
