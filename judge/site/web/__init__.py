"""The web process. Django runs on threads, as WSGI. Only the waiting is asynchronous."""
