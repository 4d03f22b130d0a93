"""From arguments to an envelope. REST and MCP both come through here."""

from collections.abc import Mapping
from typing import Any

from app.hub.client import Budget
from app.hub.connection import Hub
from app.hub.palace import Palace
from app.models.envelope import AnyEnvelope, Envelope, Notice
from app.models.errors import MemoryUnavailable
from app.modes.answer import Delivery, enclose
from app.modes.catalog import Mode


class Pipeline:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub

    async def answer(
        self, mode: Mode, arguments: Mapping[str, Any], delivery: Delivery
    ) -> AnyEnvelope:
        budget = Budget(self._hub.options.timeout_s)
        request = mode.request.parse(arguments, self._hub.options.zone)

        async def work(palace: Palace) -> AnyEnvelope:
            answer = await mode.run(request, palace, delivery)
            return enclose(mode.name, answer, palace.caveats, delivery)

        try:
            return await self._hub.read(work, budget, afresh=mode.name == "status")
        except MemoryUnavailable as error:
            if request.on_error == "fail":
                raise
            cause = Notice(code=error.code, message=error.detail)
            return Envelope.unavailable(mode.name, cause, delivery.provenance)

    async def is_ready(self) -> bool:
        return await self._hub.is_ready()
