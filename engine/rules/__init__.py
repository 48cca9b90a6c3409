"""The rules that bind the agent: anchors, the ledger, violations and approvals."""
