"""The functions that run users' templates. They can write logs and nothing else."""

from constructs import Construct

from infra.function import Function
from infra.settings import StackSettings

# Python, Playwright's driver and the finished file share a function's memory with the browser or the worker.
_OTHER_MB = 512
CONVERT_SECONDS = 840


class Stages(Construct):
    def __init__(self, scope: Construct, settings: StackSettings) -> None:
        super().__init__(scope, "Stages")
        self.render = Function(self, "render", settings, settings.render_memory_mb, 60)
        self.render.tell(render_memory_mb=str(settings.render_memory_mb // 2))
        self.convert = Function(
            self, "convert", settings, settings.convert_memory_mb, CONVERT_SECONDS, in_vpc=True
        )
        self.convert_sync = Function(
            self, "convert-sync", settings, settings.convert_memory_mb, 30, in_vpc=True
        )
        for function in (self.convert, self.convert_sync):
            function.tell(browser_memory_mb=str(settings.convert_memory_mb - _OTHER_MB))
            function.tell(**settings.environment("allow_hosts", "public_fetch", "max_pages"))
        if warm := settings.warm_instances:
            self.convert_sync.target = self.convert_sync.function.add_alias(
                "warm", provisioned_concurrent_executions=warm
            )
