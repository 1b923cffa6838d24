"""Reviews that wait for a person: claims, decisions, approvals, expiry and labels."""
