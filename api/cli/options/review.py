"""What the commands for review, audits and learning share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pollenmon.monitor.learning.scores import Share

PANEL = "Review and learning"
MAX_ID = 2**63 - 1


def share_text(share: "Share | None") -> str | None:
    return f"{share.value:.1%} ({share.lower:.0%} to {share.upper:.0%}, n={share.audited})" if share else None
