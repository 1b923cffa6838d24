"""Telling people and programs about reviews: events become notices, and notices become deliveries."""
