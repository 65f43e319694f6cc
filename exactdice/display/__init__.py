"""Pictures and notebook tables of distributions."""
