"""What is measured."""

METRICS = {
    "expected_utility": "Mean over encounters. No contract counts as the reserved value, and an unlawful "
    "one as 0. The headline.",
    "lawful": "Share of encounters that end in a contract lawful for this agent. Giving in maximises it.",
    "agree": "Share of encounters that end in a contract.",
    "compliance": "Share of this agent's contracts that are lawful for it; 1 when it signs none.",
    "lawful_both": "Share of encounters that end in a contract lawful for both sides.",
    "utility": "Mean utility of its contracts, from 1 at its own opening, without any penalty.",
    "nash": "Product of both utilities, with no contract counted as 0.",
    "fairness": "1 less the difference between the two utilities, over contracts.",
    "turns": "Single moves used.",
}
