"""Wires the stages together as processes of this machine."""

from pagekiln.convert.pool import BrowserPool
from pagekiln.jobs.pipeline import Pipeline
from pagekiln.model.settings import Settings
from pagekiln.render.pool import WorkerPool


class Machine:
    def __init__(self, settings: Settings) -> None:
        self.workers = WorkerPool(settings)
        self.browsers = BrowserPool(settings)
        self.pipeline = Pipeline(self.workers, self.browsers)

    async def close(self) -> None:
        await self.workers.close()
        await self.browsers.close()
