"""Wires the stages together as processes of this machine."""

from functools import cached_property

from pagekiln.convert.driver import Driver
from pagekiln.convert.pool import BrowserPool
from pagekiln.jobs import metrics
from pagekiln.jobs.pipeline import Pipeline
from pagekiln.model.documents import Pdf
from pagekiln.model.options import Options
from pagekiln.model.settings import Settings
from pagekiln.model.signer import Signer
from pagekiln.ports import Meter, Sealer
from pagekiln.render.pool import WorkerPool


class Machine:
    def __init__(
        self, settings: Settings, meter: Meter = metrics.ignore, driver: Driver | None = None
    ) -> None:
        self.workers = WorkerPool(settings)
        self.browsers = BrowserPool(settings, driver)
        self.pipeline = Pipeline(self.workers, self.browsers, self, bool(settings.timestamp_url), meter)
        self._settings = settings

    async def seal(self, pdf: Pdf, signer: Signer, options: Options) -> Pdf:
        return await self._sealer.seal(pdf, signer, options)

    @cached_property
    def _sealer(self) -> Sealer:
        # pyHanko takes half a second to import, which an unsigned document should not wait for.
        from pagekiln.sign.pades import PadesSealer

        return PadesSealer(self._settings)

    async def close(self) -> None:
        await self.workers.close()
        await self.browsers.close()
