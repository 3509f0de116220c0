# One node. See docs/deploy.md.
name: clipwright

services:
  server:
    image: ${PROGRAM_IMAGE:-clipwright}
    # For any other setting, and the keys of models.
    env_file: [{path: .env, required: false}]
    environment:
      CLIPWRIGHT_TOKEN: ${CLIPWRIGHT_TOKEN:?set it in deploy/.env to the output of `openssl rand -hex 24`}
      CLIPWRIGHT_PUBLIC_URL: ${CLIPWRIGHT_PUBLIC_URL:-http://localhost:8080}
      CLIPWRIGHT_DRAIN: 20s
    stop_grace_period: 35s
    ports: ["127.0.0.1:8080:8080"]
    volumes: [data:/data, models:/cache]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped

volumes:
  data:
  models:
