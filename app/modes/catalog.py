"""The modes, each with its name, its request model and what it answers with."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from app.hub.palace import Palace
from app.models import requests
from app.models.envelope import AnyEnvelope, Drawer, Envelope, Fact, Status, Wing
from app.modes.answer import Answer, Delivery
from app.modes.diary import diary
from app.modes.drawers import drawers
from app.modes.entity import entity
from app.modes.recall import recall
from app.modes.semantic import semantic
from app.modes.status import status
from app.modes.temporal import temporal
from app.modes.verbatim import verbatim
from app.modes.wake_up import wake_up
from app.modes.wings import wings

_DEMO_REF = "mempalace:billing/decisions/drawer_billing_decisions_4f98e15729f58912cff4ed79"


@dataclass(frozen=True)
class Mode:
    name: str
    summary: str
    request: type[requests.Request]
    envelope: type[AnyEnvelope]
    run: Callable[[Any, Palace, Delivery], Awaitable[Answer]]
    example: Mapping[str, str]  # has results in the demo palace


MODES = {
    mode.name: mode
    for mode in (
        Mode(
            "semantic",
            "Drawers by meaning",
            requests.SemanticRequest,
            Envelope[Drawer],
            semantic,
            {"query": "why did we drop redis"},
        ),
        Mode(
            "verbatim",
            "Drawers that hold a text",
            requests.VerbatimRequest,
            Envelope[Drawer],
            verbatim,
            {"query": "ERR_QX_4417"},
        ),
        Mode(
            "entity",
            "Facts about an entity",
            requests.EntityRequest,
            Envelope[Fact],
            entity,
            {"entity": "billing-api"},
        ),
        Mode(
            "temporal",
            "Facts valid, or drawers filed, in a range of time",
            requests.TemporalRequest,
            Envelope[Fact | Drawer],
            temporal,
            {"since": "2026-03-01", "before": "2026-04-01"},
        ),
        Mode(
            "recall",
            "Drawers by ref",
            requests.RecallRequest,
            Envelope[Drawer],
            recall,
            {"ref": _DEMO_REF},
        ),
        Mode("wings", "Wings and their rooms", requests.WingsRequest, Envelope[Wing], wings, {}),
        Mode(
            "drawers",
            "Drawers, newest first",
            requests.DrawersRequest,
            Envelope[Drawer],
            drawers,
            {"wing": "shared"},
        ),
        Mode(
            "diary",
            "An agent's diary entries, newest first",
            requests.DiaryRequest,
            Envelope[Drawer],
            diary,
            {"agent_name": "pi"},
        ),
        Mode(
            "wake-up",
            "A bounded snapshot to start work with",
            requests.WakeUpRequest,
            Envelope[Drawer],
            wake_up,
            {"wing": "billing"},
        ),
        Mode(
            "status",
            "Versions, health, and what each mode can do",
            requests.StatusRequest,
            Envelope[Status],
            status,
            {},
        ),
    )
}
