# A station on a watched folder, with PostgreSQL. See docs/deployment.md.
name: pollenmon

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: pollenmon
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?put DATABASE_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, pollenmon]
      interval: 5s
      retries: 20

  station:
    build:
      context: ../..
      dockerfile: deploy/container/Containerfile
    restart: unless-stopped
    init: true
    stop_grace_period: 90s
    depends_on:
      database:
        condition: service_healthy
    environment:
      POLLENMON_DATABASE_URL: postgresql://pollenmon@database/pollenmon
      PGPASSWORD: ${DATABASE_PASSWORD}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - station:/station
      - ./station.toml:/station/station.toml:ro
      - ${SAMPLE_FOLDER:?put SAMPLE_FOLDER in .env}:/samples:ro
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  database:
  station:
