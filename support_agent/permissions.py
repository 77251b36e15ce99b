"""What a seat's assistant may do now: the frozen grant, less what was revoked, narrowed by the person."""

from support_agent.capabilities import Autonomy, Capability, CapabilityState, lowest
from support_agent.models import Assistant, AssistantProfile, SiteMode
from support_agent.specs import SUPPORT_AGENT_DRIVER, AssistantSpec, Grant


def live_grant(assistant: Assistant) -> Grant | None:
    """None if the seat has no Support Agent, or the site-wide mode is off."""
    spec = assistant.setup.assistant
    if spec is None or SiteMode.current() == SiteMode.Mode.OFF:
        return None
    return _less_revoked(spec)


def capability_state(assistant: Assistant) -> CapabilityState:
    grant = live_grant(assistant)
    if grant is None:
        return CapabilityState(user_enabled=False)
    return CapabilityState(
        granted=frozenset(grant.capabilities),
        admin_autonomy=grant.autonomy,
        user_disabled=frozenset(map(Capability, assistant.disabled_capabilities)),
        user_autonomy=Autonomy(assistant.autonomy),
        user_enabled=assistant.enabled,
        autopilot=assistant.autopilot_on and assistant.driver == SUPPORT_AGENT_DRIVER,
    )


def _less_revoked(spec: AssistantSpec) -> Grant:
    """A condition may grant more than its profile did, so only what the profile has lost is taken away."""
    then = spec.source
    profile = AssistantProfile.objects.filter(pk=then.profile_id).first() if then else None
    if then is None or profile is None:
        return Grant(capabilities=spec.capabilities, autonomy=spec.autonomy)
    now = profile.grant
    revoked = set(then.capabilities) - set(now.capabilities)
    was_lowered = now.autonomy.rank < then.autonomy.rank
    return Grant(
        capabilities=tuple(set(spec.capabilities) - revoked),
        autonomy=lowest(spec.autonomy, now.autonomy) if was_lowered else spec.autonomy,
    )
