"""The records of what agents asked, and every change to them."""
