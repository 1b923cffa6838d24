# Untested: no image has been built from this file. See docs/operating/deployment.md.
FROM python:3.13-slim

RUN useradd --create-home holdshort && install -d -o holdshort /data
WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .

USER holdshort
WORKDIR /data
ENV HOLDSHORT_DATA=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
CMD ["holdshort", "serve", "--host", "0.0.0.0"]
