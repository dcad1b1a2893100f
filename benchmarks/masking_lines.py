# ruff: noqa: E501
"""Model-labelled lines for measuring `redact_secrets`, written without sight of its code.

Tuning the masker on these lines would end their worth as a blind test.

Each row is one line of history. `⟦kind⟧` is a fake secret and `⟨kind⟩` a drawn value that carries
no label (the kinds are in `masking_fakes`). A token's public prefix is not part of its secret.
`⏎` is a line break, and `¦`, which breaks up what secret scanners look for, is dropped.
"""

import re
from dataclasses import dataclass
from random import Random

from benchmarks.masking_fakes import draw

SEED = 7301


@dataclass(frozen=True)
class Line:
    """A piece of history and the substrings that must vanish from it: none, if it is harmless."""

    category: str
    text: str
    secrets: tuple[str, ...]


_SECRET = {
    "env files": r"""
# billing worker⏎QUEUE_CONCURRENCY=8⏎STRIPE_API_KEY=⟦stripe⟧⏎CURRENCY=eur
PGPASSWORD=⟦password_simple⟧
export AWS_SECRET_ACCESS_KEY="⟦b64:40⟧"
NEXTAUTH_SECRET=⟦b64:43⟧=
MAIL_USERNAME=alerts@example.com⏎MAIL_PASSWORD="⟦phrase⟧"⏎MAIL_ENCRYPTION=tls
APP_KEY=base64:⟦b64:43⟧=
RAILS_MASTER_KEY=⟦hex:32⟧
SUPABASE_SERVICE_ROLE_KEY=⟦jwt⟧
RABBITMQ_DEFAULT_PASS=⟦password_letters⟧
# TWILIO_AUTH_TOKEN=⟦hex:32⟧  (old account)
KEYCLOAK_ADMIN_PASSWORD='⟦password_symbols⟧'
AZURE_OPENAI_KEY=⟦hex:32⟧
     7→MEILI_MASTER_KEY=⟦alnum:32⟧⏎     8→MEILI_ENV=production
./deploy/.env.staging:14:WAREHOUSE_DB_PWD=⟦password_hash⟧
-SESSION_SIGNING_KEY=⟦hex:64⟧⏎+SESSION_SIGNING_KEY=⟦hex:64⟧
NEO4J_AUTH=neo4j/⟦password⟧
CLOUDFLARE_API_TOKEN=⟦b64url:40⟧ # edit zone DNS
Environment="RESTIC_PASSWORD=⟦phrase_dashed⟧"
DEPLOYER_PRIVATE_KEY=0x⟦hex:64⟧
MNEMONIC="⟦mnemonic⟧"
TF_VAR_rds_master_password=⟦password_query⟧
HOSTNAME=api-6d9f⏎DD_SITE=datadoghq.eu⏎DD_APP_KEY=⟦hex:40⟧⏎SHLVL=1
""",
    "config files": r"""
production:⏎  adapter: postgresql⏎  username: ledger⏎  password: ⟦password⟧⏎  pool: 15
services:⏎  db:⏎    image: mariadb:11⏎    environment:⏎      - MARIADB_ROOT_PASSWORD=⟦password_simple⟧
{"mcpServers": {"search": {"command": "npx", "env": {"BRAVE_API_KEY": "BSA⟦b64url:28⟧"}}}}
{"Jwt": {"Issuer": "orders-api", "Key": "⟦alnum:48⟧", "ExpiryMinutes": 30}}
{"auths": {"images.example.com": {"auth": "⟦basic⟧"}}}
[outputs.influxdb_v2]⏎  organization = "plant-ops"⏎  token = "⟦b64url:86⟧=="
<server>⏎  <id>internal-releases</id>⏎  <username>ci</username>⏎  <password>⟦password_at⟧</password>⏎</server>
<add key="SmtpPassword" value="⟦password⟧" />
<Connector port="8443" SSLEnabled="true" keystoreFile="conf/shop.jks" keystorePass="⟦password_letters⟧" />
<property>⏎  <name>fs.s3a.secret.key</name>⏎  <value>⟦b64:40⟧</value>⏎</property>
spring.security.oauth2.client.registration.okta.client-secret=⟦b64url:40⟧
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username="ingest" password="⟦password_slash⟧";
[reporting]⏎aws_access_key_id = AK¦IA⟨b32:16⟩⏎aws_secret_access_key = ⟦b64:40⟧⏎region = eu-north-1
machine git.example.com⏎  login buildbot⏎  password ⟦alnum:24⟧
db.example.com:5432:inventory:readonly:⟦password⟧
//packages.example.com/npm/:_authToken=⟦uuid⟧
bind 127.0.0.1⏎maxmemory 2gb⏎requirepass ⟦alnum:32⟧
[Interface]⏎Address = 10.66.0.4/32⏎PrivateKey = ⟦b64:43⟧=
network={⏎    ssid="workshop-5g"⏎    psk="⟦password_simple⟧"⏎}
receivers:⏎  - name: on-call⏎    pagerduty_configs:⏎      - routing_key: ⟦hex:32⟧
ansible_user: provision⏎ansible_become_pass: "⟦password_symbols⟧"
provider "snowflake" {⏎  user     = "TERRAFORM"⏎  password = "⟦password_colon⟧"⏎}
signingConfigs { release { storePassword '⟦password⟧'; keyAlias 'upload'; keyPassword '⟦password⟧' } }
{"type": "authorized_user", "client_secret": "⟦google_client⟧", "refresh_token": "⟦google_refresh⟧"}
{"content": "{\"host\": \"sftp.example.com\", \"user\": \"edi\", \"password\": \"⟦password⟧\"}"}
ldap:⏎  bindDN: cn=reader,dc=example,dc=com⏎  bindPW: ⟦password⟧
""",
    "shell commands": r"""
mysqldump -h db.example.com -u backup -p⟦password⟧ --single-transaction shop > shop.sql
curl -s -u elastic:⟦alnum:20⟧ https://search.example.com:9200/_cat/indices
redis-cli -h cache.example.com -a ⟦alnum:28⟧ --scan --pattern 'cart:*'
sshpass -p '⟦password_symbols⟧' scp build.tar.gz pi@kiosk.example.com:/srv/
echo "⟦alnum:32⟧" | docker login images.example.com -u robot --password-stdin
docker run -d -e ACCEPT_EULA=Y -e 'MSSQL_SA_PASSWORD=⟦password⟧' -p 1433:1433 mssql:2022
az login --service-principal -u ⟨uuid⟩ -p ⟦entra⟧ --tenant ⟨uuid⟩
gh secret set SENTRY_AUTH_TOKEN --body "⟦sentry⟧"
helm upgrade --install metrics ./chart --set grafana.adminPassword=⟦password⟧ --wait
kubectl -n shop create secret generic mailer --from-literal=smtp-password='⟦password_hash⟧'
openssl pkcs12 -export -in client.crt -inkey client.key -out client.p12 -passout pass:⟦password_simple⟧
keytool -list -keystore truststore.jks -storepass ⟦password_letters⟧
mongosh --host mongo.example.com --username root --password ⟦password⟧ --eval 'rs.status()'
psql -c "ALTER ROLE metabase WITH LOGIN PASSWORD '⟦password_symbols⟧';"
aws configure set aws_secret_access_key ⟦b64:40⟧ --profile sandbox
vault kv put kv/payments/gateway merchant=nordic api_secret=⟦hex:40⟧
$env:OCTOPUS_API_KEY = "API-⟦upper:30⟧"
$pw = ConvertTo-SecureString "⟦password⟧" -AsPlainText -Force
echo 'deploy:⟦password⟧' | sudo chpasswd
sqlcmd -S sql.example.com -U sa -P '⟦password_at⟧' -Q "SELECT name FROM sys.databases"
mvn -B verify sonar:sonar -Dsonar.token=sq¦p_⟦hex:40⟧
ngrok config add-authtoken ⟦alnum:27⟧_⟦alnum:21⟧
npx vercel deploy --prod --token ⟦alnum:24⟧
gpg --batch --passphrase "⟦phrase⟧" -d payroll.csv.gpg
mc alias set store https://s3.example.com minioadmin ⟦alnum:24⟧
""",
    "http": r"""
curl https://api.example.com/v2/shipments -H "Authorization: Bearer ⟦alnum:40⟧"
> GET /api/v1/me HTTP/2⏎> accept: */*⏎> authorization: Basic ⟦basic⟧
X-API-Key: ⟦uuid⟧
curl --header "PRIVATE-TOKEN: ⟦gitlab⟧" https://git.example.com/api/v4/projects/88/jobs
Ocp-Apim-Subscription-Key: ⟦hex:32⟧
< set-cookie: sessionid=⟦lower:32⟧; HttpOnly; Max-Age=1209600; Path=/; SameSite=Lax
Cookie: locale=en-GB; connect.sid=s%3A⟦b64url:32⟧.⟦alnum:43⟧; theme=dark
Authorization: Token ⟦hex:40⟧
{"access_token":"⟦jwt⟧","expires_in":300,"refresh_token":"⟦b64url:64⟧","token_type":"Bearer"}
grant_type=client_credentials&client_id=fleet-sync&client_secret=⟦alnum:36⟧&scope=vehicles.read
POST /login HTTP/1.1⏎Content-Type: application/x-www-form-urlencoded⏎⏎email=ops%40example.com&password=⟦password_encoded⟧&remember=on
request headers: {'User-Agent': 'python-requests/2.32.3', 'X-Auth-Token': '⟦b64url:48⟧'}
Authorization: ApiKey ⟦b64:58⟧==
{"name": "Authorization", "value": "Bearer ⟦hex:48⟧"}
curl -X POST https://api.example.com/sessions -d '{"login":"qa-runner","password":"⟦password_symbols⟧"}'
Proxy-Authorization: Basic ⟦basic⟧
x-hasura-admin-secret: ⟦alnum:40⟧
Authorization: Splunk ⟦uuid⟧
""",
    "urls and connection strings": r"""
DATABASE_URL="postgresql://app_owner:⟦alnum:16⟧@pg.example.com/app?sslmode=require"
mongodb+srv://catalog:⟦password_encoded⟧@cluster0.example.net/?retryWrites=true&w=majority
CELERY_BROKER_URL=rediss://:⟦alnum:32⟧@cache.example.com:6380/1
Connecting to amqps://orders:⟦password⟧@mq.example.com:5671/prod
origin  https://oauth2:⟦gitlab⟧@git.example.com/platform/gateway.git (fetch)
jdbc:sqlserver://sql.example.com:1433;databaseName=hr;user=etl;password=⟦password⟧;encrypt=true
Server=tcp:sql.example.com,1433;Initial Catalog=crm;User ID=crm_app;Pwd=⟦password_hash⟧;
DefaultEndpointsProtocol=https;AccountName=invoicesprod;AccountKey=⟦b64:86⟧==;EndpointSuffix=core.windows.net
Endpoint=sb://bus.example.net/;SharedAccessKeyName=send;SharedAccessKey=⟦b64:43⟧=
https://files.example.net/exports/q3.parquet?sv=2023-11-03&sp=r&se=2026-02-01T00%3A00Z&sig=⟦alnum:43⟧%3D
https://media.example.com/raw/0412.mov?X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Expires=3600&X-Amz-Signature=⟦hex:64⟧
GET https://weather.example.com/data/2.5/forecast?q=Tromso&units=metric&appid=⟦hex:32⟧
https://quotes.example.com/query?function=TIME_SERIES_DAILY&symbol=IBM&apikey=⟦upper:16⟧
Reset link: https://app.example.com/account/reset?token=⟦b64url:43⟧
dsn := "shop:⟦password⟧@tcp(mysql.example.com:3306)/shop?parseTime=true"
host=replica.example.com port=5432 dbname=events user=analyst password=⟦password_simple⟧ sslmode=verify-full
https_proxy=http://svc-build:⟦password_at⟧@proxy.example.com:3128
sqlplus billing/⟦password_simple⟧@ora.example.com:1521/BILLPDB
otpauth://totp/Console:admin@example.com?secret=⟦b32:32⟧&issuer=Console
https://discord.com/api/web¦hooks/⟨digits:19⟩/⟦b64url:68⟧
Stream opened: rtsp://admin:⟦password_simple⟧@192.0.2.64:554/Streaming/Channels/101
""",
    "source code": r"""
client = OpenAI(api_key="⟦openai⟧", timeout=30)
SECRET_KEY = 'django-insecure-⟦django⟧'
conn = pymysql.connect(host="db.example.com", user="report", passwd="⟦password⟧", db="sales")
const JWT_SECRET = process.env.JWT_SECRET || '⟦alnum:32⟧';
smtp.login("noreply@example.com", "⟦letters:16⟧")
private static final String DB_PASSWORD = "⟦password_symbols⟧";
rdb := redis.NewClient(&redis.Options{Addr: "cache:6379", Password: "⟦password⟧", DB: 2})
define( 'DB_PASSWORD', '⟦password_hash⟧' );
'secret' => '⟦b64:40⟧',
const API_TOKEN: &str = "⟦hex:40⟧";
resp = requests.get(url, auth=("integration", "⟦password⟧"), timeout=10)
os.environ["COHERE_API_KEY"] = "⟦alnum:40⟧"
const transport = nodemailer.createTransport({ host, auth: { user: 'mailer', pass: '⟦password⟧' } });
request.setValue("Bearer ⟦b64url:44⟧", forHTTPHeaderField: "Authorization")
var credential = new NetworkCredential("svc_print", "⟦password⟧");
#define WIFI_SSID "greenhouse"⏎#define WIFI_PASSWORD "⟦password_letters⟧"
dataSource.setPassword("⟦password_simple⟧");
CREATE USER 'replicator'@'%' IDENTIFIED BY '⟦password⟧';
app.secret_key = b'⟦hex:48⟧'
cipher = Fernet(b"⟦b64url:43⟧=")
api_key: str = os.getenv("GEOCODER_API_KEY", "⟦hex:32⟧")
+  val clientSecret = "⟦alnum:32⟧"
ENV NPM_TOKEN ⟦npm⟧
""",
    "logs": r"""
+ curl -fsS -H 'X-Deploy-Token: ⟦hex:32⟧' -X POST https://deploy.example.com/hooks/web
2026-01-19T08:14:02.7712Z   ARTIFACTORY_PASSWORD: ⟦alnum:30⟧
#9 [build 4/7] RUN git clone https://x-access-token:⟦github_app⟧@git.example.com/org/protos.git
DEBUG settings loaded: Settings(env='staging', db_user='api', db_password='⟦password⟧', workers=4)
level=debug msg="calling upstream" service=rates api_key=⟦alnum:32⟧ attempt=2
Using generated security password: ⟦uuid⟧
    To access the server, copy and paste this URL:⏎        http://127.0.0.1:8888/lab?token=⟦hex:48⟧
[Note] [MY-010454] [Server] A temporary password is generated for root@localhost: ⟦password_symbols⟧
203.0.113.9 - - [19/Jan/2026:11:02:45 +0000] "GET /v1/feed?access_token=⟦alnum:40⟧&limit=50 HTTP/1.1" 200 8841
subprocess.CalledProcessError: Command '['twine', 'upload', '-u', '__token__', '-p', '⟦pypi⟧', 'dist/*']' returned non-zero exit status 1.
  Parameters: {"user"=>{"email"=>"trial@example.com", "password"=>"⟦password⟧"}, "commit"=>"Sign in"}
Password for the elastic user (reset with `bin/elasticsearch-reset-password -u elastic`):⏎  ⟦alnum:20⟧
app   2291  0.4  1.1  java -Xmx2g -Djavax.net.ssl.keyStorePassword=⟦password_simple⟧ -jar gateway.jar
{"level":50,"msg":"request failed","config":{"headers":{"x-api-key":"⟦anthropic⟧"}},"status":529}
[INFO] Seeded the admin account (username: admin, password: ⟦alnum:14⟧)
httpx INFO HTTP Request: POST https://api.telegram.org/bot⟦telegram⟧/sendMessage "HTTP/1.1 200 OK"
""",
    "cloud output": r"""
{"Credentials": {"AccessKeyId": "AS¦IA⟨b32:16⟩", "SecretAccessKey": "⟦b64:40⟧", "SessionToken": "IQoJb3JpZ2lu⟦b64:220⟧"}}
{"Name": "prod/orders/db", "SecretString": "{\"username\":\"orders\",\"password\":\"⟦password_symbols⟧\"}"}
{"Parameter": {"Name": "/prod/search/api_key", "Type": "SecureString", "Value": "⟦alnum:32⟧", "Version": 3}}
{"appId": "⟨uuid⟩", "displayName": "ci-deployer", "password": "⟦entra⟧", "tenant": "⟨uuid⟩"}
[{"keyName": "key1", "permissions": "FULL", "value": "⟦b64:86⟧=="}]
$ gcloud auth print-access-token⏎⟦google_access⟧
Key                  Value⏎---                  -----⏎token                ⟦vault⟧⏎token_duration       768h
Unseal Key 1: ⟦b64:44⟧⏎Unseal Key 2: ⟦b64:44⟧
Outputs:⏎⏎cache_auth_token = "⟦alnum:32⟧"⏎cache_port = 6379
=== storefront Config Vars⏎LANG:            en_US.UTF-8⏎SECRET_KEY_BASE: ⟦hex:128⟧
{"primaryKey": "⟦b64:43⟧=", "secondaryKey": "⟦b64:43⟧="}
Access key ID,Secret access key⏎AK¦IA⟨b32:16⟩,⟦b64:40⟧
"Env": ["PATH=/usr/local/bin:/usr/bin", "POSTGRES_USER=wiki", "POSTGRES_PASSWORD=⟦password_letters⟧"]
====== Data ======⏎Key         Value⏎---         -----⏎password    ⟦password⟧⏎username    archiver
""",
    "kubernetes": r"""
apiVersion: v1⏎kind: Secret⏎metadata:⏎  name: pg-auth⏎data:⏎  postgres-password: ⟦password_b64⟧
kind: Secret⏎type: Opaque⏎stringData:⏎  webhook-secret: ⟦hex:40⟧
env:⏎  - name: REDIS_PASSWORD⏎    value: "⟦password⟧"⏎  - name: REDIS_PORT⏎    value: "6379"
users:⏎- name: staging-admin⏎  user:⏎    client-key-data: LS0tLS1CRUdJTi⟦b64:180⟧
users:⏎- name: deployer⏎  user:⏎    token: ⟦jwt⟧
kind: Secret⏎type: kubernetes.io/dockerconfigjson⏎data:⏎  .dockerconfigjson: eyJhdXRocyI6⟦b64:120⟧
    Environment:⏎      LOG_LEVEL:          info⏎      OIDC_CLIENT_SECRET:  ⟦alnum:32⟧
kubeadm join 192.0.2.10:6443 --token ⟨lower:6⟩.⟦lower:16⟧ --discovery-token-ca-cert-hash sha256:⟨hex:64⟩
$ kubectl -n argocd get secret argocd-initial-admin-secret -o jsonpath='{.data.password}' | base64 -d⏎⟦alnum:16⟧
{"name":"MINIO_ROOT_PASSWORD","value":"⟦password_simple⟧"}
kind: Secret⏎metadata:⏎  name: reports⏎data:⏎  DATABASE_URL: cG9zdGdyZXM6Ly9y⟦b64:64⟧
args:⏎  - --provider=oidc⏎  - --cookie-secret=⟦b64url:43⟧=
""",
    "browser forms": r"""
await page.getByLabel('Password').fill('⟦password⟧');
await page.fill('input[name="password"]', '⟦password_symbols⟧')
driver.find_element(By.ID, "passwd").send_keys("⟦password_simple⟧")
cy.get('[data-cy=login-password]').type('⟦password⟧{enter}')
browser_type({"element": "Password field", "ref": "e27", "text": "⟦password⟧"})
{"fields": [{"name": "Email", "type": "textbox", "value": "buyer@example.com"}, {"name": "Password", "type": "textbox", "value": "⟦password_hash⟧"}]}
- textbox "Password" [active] [ref=e14]: ⟦password⟧
<input type="password" id="pw" autocomplete="current-password" value="⟦password_at⟧">
Typed "⟦password_simple⟧" into the password box and clicked Sign in.
await page.getByPlaceholder('Card number').fill('⟦visa_spaced⟧');
{"action": "input_text", "selector": "#cc-number", "text": "⟦mastercard⟧"}
{"card": {"number": "⟦amex⟧", "exp_month": 9, "exp_year": 2029, "cvc": "⟦digits:4⟧"}}
localStorage.setItem('authToken', '⟦jwt⟧')
""",
    "vendor tokens": r"""
Error code: 401 - Incorrect API key provided: ⟦openai_legacy⟧
try it with ⟦openrouter⟧ instead, that one still has credit
✓ Logged in to git.example.com⏎- Token: ⟦github_oauth⟧
echo ⟦github⟧ | gh auth login --with-token
Made a fine-grained one for this repo only: ⟦github_fine⟧
gitlab-runner register --non-interactive --url https://git.example.com --token ⟦gitlab_runner⟧
app = App(token="⟦slack_bot⟧")⏎SocketModeHandler(app, "⟦slack_app⟧").start()
User OAuth Token⏎⟦slack_user⟧⏎Copy
curl -d '{"text":"nightly import finished"}' ⟦slack_hook⟧
> Ready! Your webhook signing secret is ⟦stripe_hook⟧ (^C to quit)
const stripe = require('stripe')('⟦stripe_restricted⟧');
sgMail.setApiKey('⟦sendgrid⟧');
login("⟦huggingface⟧")
<script src="https://maps.example.com/api/js?key=⟦google⟧&libraries=places"></script>
client.login('⟦discord⟧');
sudo tailscale up --ssh --authkey=⟦tailscale⟧
doctl auth init -t ⟦digitalocean⟧
docker login -u releasebot -p ⟦docker⟧
[DEFAULT]⏎host = https://workspace.example.com⏎token = ⟦databricks⟧
jira = JIRA(server, basic_auth=("tickets@example.com", "⟦atlassian⟧"))
X-Shopify-Access-Token: ⟦shopify⟧
const resend = new Resend('⟦resend⟧');
| Groq | ⟦groq⟧ | free tier |⏎| xAI | ⟦xai⟧ | paid |⏎| Perplexity | ⟦perplexity⟧ | paid |
notes.txt:3:notion ⟦notion⟧⏎notes.txt:4:linear ⟦linear⟧
api = Api('⟦airtable⟧')
Your long-lived token:⏎⏎⟦anthropic_oauth⟧⏎⏎Store it securely.
npx figma-developer-mcp --figma-api-key=⟦figma⟧ --stdio
{"id":7,"name":"dashboards-sync","key":"⟦grafana⟧"}
curl --user 'api:⟦mailgun⟧' https://mail.example.com/v3/example.com/messages
The newsletter sync uses ⟦mailchimp⟧ and the audience is called Weekly.
Finding:     ⟦doppler⟧⏎File:        scripts/bootstrap.sh⏎Line:        12
%env LANGCHAIN_API_KEY=⟦langsmith⟧
supabase login --token ⟦supabase⟧
:rubygems_api_key: ⟦rubygems⟧
""",
    "private keys": r"""
$ cat deploy_key⏎-----BEGIN OPENSSH PRI¦VATE KEY-----⏎⟦key_body_opaque⟧⏎-----END OPENSSH PRI¦VATE KEY-----
{"type": "service_¦account", "private_key": "-----BEGIN PRI¦VATE KEY-----\n⟦key_body_escaped⟧\n-----END PRI¦VATE KEY-----\n"}
githubApp:⏎  privateKey: |⏎    -----BEGIN RSA PRI¦VATE KEY-----⏎    ⟦key_body_indented⟧⏎    -----END RSA PRI¦VATE KEY-----
$ head -7 tls/server.key⏎-----BEGIN PRI¦VATE KEY-----⏎⟦key_body⟧
-----BEGIN PGP PRI¦VATE KEY BLOCK-----⏎⏎⟦key_body_opaque⟧⏎-----END PGP PRI¦VATE KEY BLOCK-----
<key>⏎-----BEGIN ENCRYPTED PRI¦VATE KEY-----⏎⟦key_body_crlf⟧⏎-----END ENCRYPTED PRI¦VATE KEY-----⏎</key>
# public key: age1⟨lower:58⟩⏎⟦age⟧
{"kty":"EC","crv":"P-256","x":"⟨b64url:43⟩","y":"⟨b64url:43⟩","d":"⟦b64url:43⟧"}
""",
    "prose": r"""
The staging password is ⟦password⟧, can you check why the dashboard is empty?
log in as admin / ⟦password_simple⟧ and export last month's orders
Here's my API key: ⟦alnum:32⟧
I reset the database password to `⟦password_symbols⟧` and restarted the service.
Use the account qa@example.com with password ⟦password⟧ to reproduce it.
**Username:** auditor⏎**Password:** ⟦password_hash⟧
sorry, that token expired. new one is ⟦hex:40⟧
The passphrase for the backup key is "⟦phrase⟧".
wifi pw: ⟦password_letters⟧
Please put it on my Visa, ⟦visa⟧, expiring 04/28.
Charge the company card ⟦mastercard_dashed⟧ for both seats.
My seed phrase is ⟦mnemonic⟧ and the wallet shows no balance.
Das Passwort für den Testserver lautet ⟦password⟧
本番DBのパスワードは ⟦password_simple⟧ です
| Service | User | Password |⏎| --- | --- | --- |⏎| Grafana | admin | ⟦password⟧ |
They sent client ID partner-eu and client secret ⟦alnum:40⟧ for the sandbox.
""",
}

_HARMLESS = {
    "hashes and ids": r"""
commit ⟨hex:40⟩ (HEAD -> main, origin/main)⏎Date:   Mon Jan 19 09:41:07 2026 +0100
Digest: sha256:⟨hex:64⟩
"integrity": "sha512-⟨b64:86⟩=="
example.com/lib/oauth2 v0.21.0 h1:⟨b64:43⟩=
⟨hex:64⟩  toolchain-1.8.2-linux-amd64.tar.gz
x-request-id: ⟨uuid⟩
traceparent: 00-⟨hex:32⟩-⟨hex:16⟩-01
ETag: W/"⟨hex:32⟩"
ED25519 key fingerprint is SHA256:⟨b64:43⟩.
      - uses: actions/checkout@⟨hex:40⟩ # v4.2.2
{"_id": {"$oid": "⟨hex:24⟩"}, "sku": "LMP-2210", "stock": 41}
{"type": "tool_result", "tool_use_id": "toolu_01⟨alnum:22⟩"}
Refunded pi_3⟨alnum:23⟩ for customer cus_⟨alnum:14⟩
Cache restored from key: Linux-pnpm-store-⟨hex:64⟩
Idempotency-Key: ⟨uuid⟩
dist/assets/ResetPassword-⟨alnum:8⟩.js   4.12 kB │ gzip: 1.63 kB
Transaction 0x⟨hex:64⟩ confirmed in block 19482210
AZURE_TENANT_ID=⟨uuid⟩⏎AZURE_CLIENT_ID=⟨uuid⟩
gpg: using RSA key ⟨hex:40⟩
{"event": "page_view", "session_id": "⟨uuid⟩", "ts": 1768812067412}
Parcel 1Z⟨upper:16⟩ for order 114-⟨digits:7⟩-⟨digits:7⟩ left the depot.
{"channel_id": "⟨digits:19⟩", "message_id": "⟨digits:19⟩"}
""",
    "placeholders": r"""
OPENAI_API_KEY=your-api-key-here
SMTP_PASSWORD=⏎SMTP_PORT=587
curl -H "Authorization: Bearer <ACCESS_TOKEN>" https://api.example.com/v1/me
postgres://USER:PASSWORD@HOST:5432/DATABASE
client_secret: "<your client secret>"
export ANTHROPIC_API_KEY=sk-ant-...
  GITHUB_TOKEN: ***
Password: ********
      + master_password = (sensitive value)
{"username": "etl", "password": null}
api_key = "YOUR_API_KEY"
SLACK_BOT_TOKEN=xoxb-your-bot-token
Parameters: {"email"=>"trial@example.com", "password"=>"[FILTERED]"}
    client-key-data: DATA+OMITTED
WEBHOOK_SECRET=xxxxxxxxxxxxxxxx
auth:⏎  password: ""⏎  existingSecret: ""
Usage: dbsync --user USER --password PASSWORD [--dry-run]
token = "REPLACE_ME"
""",
    "references": r"""
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?must be set}
curl -H "Authorization: Bearer $API_TOKEN" "$BASE_URL/health"
password: "{{ vault_replica_password }}"
  password: <%= ENV.fetch("LEDGER_DB_PASSWORD") %>
master_password = random_password.aurora.result
api_key = os.environ["MISTRAL_API_KEY"]
const secret = process.env.STRIPE_WEBHOOK_SECRET!;
MYSQL_ROOT_PASSWORD_FILE=/run/secrets/mysql_root
export VAULT_TOKEN="$(cat ~/.vault-token)"
<password>${env.NEXUS_PASSWORD}</password>
url = f"postgresql://{user}:{password}@{host}:{port}/{name}"
GOOGLE_APPLICATION_CREDENTIALS=/etc/gcp/reporting.json
DB_PASSWORD=op://Engineering/orders-db/password
  admin-password: {{ .Values.admin.password | b64enc | quote }}
headers: { Authorization: `Bearer ${session.accessToken}` },
echo "$REGISTRY_PASSWORD" | docker login -u "$REGISTRY_USER" --password-stdin
'password' => env('REDIS_PASSWORD'),
ssl_certificate_key /etc/letsencrypt/live/example.com/privkey.pem;
"valueFrom": "arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/orders/db-⟨alnum:6⟩"
mysql -u "$DB_USER" -p"$DB_PASS" shop < schema.sql
""",
    "source code": r"""
interface Credentials {⏎  username: string;⏎  password: string;⏎  totpSecret?: string;⏎}
def authenticate(self, username: str, password: SecretStr) -> Session | None:
	APIKey string `json:"api_key" yaml:"apiKey"`
pub refresh_token: Option<String>,
password = models.CharField(max_length=128)
password_hash VARCHAR(255) NOT NULL,
public string ClientSecret { get; set; } = string.Empty;
const [password, setPassword] = useState('');
token = self.tokens[self.position]
self.api_key = api_key
if (password !== confirmPassword) throw new Error('Passwords do not match');
password: z.string().min(12).max(128),
access_token = create_access_token(subject=user.id, expires_delta=lifetime)
secret = secrets.token_urlsafe(32)
tokenizer.pad_token = "<|endoftext|>"
<li key={item.id} className="token-row">{item.label}</li>
async Task SyncAsync(CancellationToken cancellationToken = default)
const TOKEN_STORAGE_KEY = 'auth.accessToken';
client = Client(username=username, password=password, verify=True)
password = getpass.getpass("Password: ")
UPDATE users SET password_hash = $1, reset_token = NULL WHERE id = $2;
from .auth.tokens import PasswordResetTokenGenerator
parser.add_argument("--api-key", help="key for the geocoding service")
if line.startswith("-----BEGIN") and "PRIVATE KEY" in line:
const res = await fetch(url, { credentials: 'same-origin' });
string access_token = 1;⏎string refresh_token = 2;
sorted(rows, key=operator.itemgetter("created_at"))
String token = authHeader.substring("Bearer ".length());
""",
    "settings": r"""
ACCESS_TOKEN_EXPIRE_MINUTES=45
PASSWORD_MIN_LENGTH=12
{"model": "small-chat", "max_tokens": 2048, "temperature": 0.2}
PasswordAuthentication no⏎PubkeyAuthentication yes
password_encryption = scram-sha-256
token_endpoint: https://login.example.com/oauth2/v2.0/token
permissions:⏎  id-token: write⏎  contents: read
AUTH_USER_MODEL = "accounts.Member"
"jsonwebtoken": "^9.0.2",⏎"passport-jwt": "^4.0.1",
{"forgotPassword": "Forgot your password?", "password": "Password"}
key.serializer=org.apache.kafka.common.serialization.StringSerializer
[credential]⏎	helper = osxkeychain
passwd:         files systemd⏎shadow:         files
securitySchemes:⏎  apiKey:⏎    type: apiKey⏎    in: header⏎    name: X-API-Key
backend "s3" {⏎  key = "network/prod/terraform.tfstate"⏎}
TOKENIZERS_PARALLELISM=false
JWT_ALGORITHM=RS256
PWD=/srv/app/current⏎SSH_AUTH_SOCK=/run/user/1000/keyring/ssh
""",
    "kubernetes and cloud": r"""
- name: DB_PASSWORD⏎  valueFrom:⏎    secretKeyRef:⏎      name: orders-db⏎      key: password
tls:⏎  - hosts: [shop.example.com]⏎    secretName: shop-tls-2026
imagePullSecrets:⏎  - name: registry-credentials
automountServiceAccountToken: false
NAME                         TYPE                 DATA   AGE⏎sh.helm.release.v1.web.v14   helm.sh/release.v1   1      3d
Data⏎====⏎password:  24 bytes⏎username:  6 bytes
      API_TOKEN:  <set to the key 'token' in secret 'rates-api'>  Optional: false
checksum/secret: ⟨hex:64⟩
"KmsKeyId": "arn:aws:kms:eu-west-1:123456789012:key/⟨uuid⟩"
"Tags": [{"Key": "cost-centre", "Value": "logistics-4410"}]
{"UserName": "reporting", "PasswordLastUsed": "2026-01-08T14:22:10+00:00"}
"Action": ["secretsmanager:GetSecretValue", "sts:GetSessionToken"]
Created version [4] of the secret [mailer-api-key].
tolerations:⏎  - key: node-role.kubernetes.io/control-plane⏎    effect: NoSchedule
""",
    "shell commands": r"""
mkdir -p build/reports && cp -p coverage.xml build/reports/
docker run --rm -u 1000:1000 -p 8080:80 web:dev
ssh -i ~/.ssh/id_ed25519 -p 2222 deploy@bastion.example.com
mysql -u root -p inventory
grep -rn "password=" --include='*.properties' src/
openssl rand -base64 32
aws secretsmanager get-secret-value --secret-id prod/orders/db --query SecretString
git checkout -b fix/token-refresh-race-2291
kubectl create secret generic tls-ca --from-file=ca.crt=./ca.crt
docker build --secret id=npmrc,src=$HOME/.npmrc -t web:ci .
ansible-playbook site.yml --ask-become-pass --vault-password-file ~/.vault_pass
pip install scikit-learn tiktoken keyring==25.2.1
pg_dump --no-password --format=custom ledger
sudo passwd -l olddeploy
""",
    "logs": r"""
FATAL:  password authentication failed for user "metabase"
ERROR 1045 (28000): Access denied for user 'shop'@'localhost' (using password: YES)
tests/auth/test_tokens.py::test_refresh_token_is_rotated PASSED [ 62%]
SyntaxError: Unexpected token '<', "<!DOCTYPE "... is not valid JSON
"usage": {"input_tokens": 18342, "cache_read_input_tokens": 120448, "output_tokens": 512}
sshd[4410]: Failed password for invalid user test from 198.51.100.23 port 51812 ssh2
--- PASS: TestValidateAPIKey/empty_header (0.00s)
Error: Input required and not supplied: token
[sudo] password for deploy:
KeyError: 'SENDGRID_API_KEY'
level=warn msg="token expired" user_id=88213 token_age=3612s
src/auth/password.ts:41:17 - error TS2345: Argument of type 'undefined' is not assignable
remote: Invalid username or token. Password authentication is not supported for Git operations.
Enter passphrase for key '/home/deploy/.ssh/id_ed25519':
API key: not set⏎Region: eu-west-1
ERROR: duplicate key value violates unique constraint "api_tokens_pkey"
""",
    "http and urls": r"""
WWW-Authenticate: Bearer realm="orders", error="invalid_token"
Access-Control-Allow-Headers: Authorization, Content-Type, X-API-Key
Access-Control-Allow-Credentials: true
x-ratelimit-remaining-tokens: 149984
postgresql://analyst@replica.example.com:5432/events
git@git.example.com:platform/secret-rotation.git
https://docs.example.com/document/d/1⟨b64url:43⟩/edit?usp=sharing
https://login.example.com/authorize?response_type=code&client_id=web-portal&scope=openid%20email
POST /api/v1/auth/password/reset 204 38ms
https://cdn.example.com:8443/libs/chart.js@4.4.1/dist/chart.umd.js
Server=sql.example.com;Database=crm;Integrated Security=True;
{"token_type": "Bearer", "expires_in": 3599, "scope": "mail.read"}
https://tracker.example.com/browse?key=OPS-2291&sort=updated
Set-Cookie: theme=dark; Path=/; Max-Age=31536000
""",
    "public material": r"""
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI⟨b64:43⟩ deploy@ci
-----BEGIN PUBLIC KEY-----⏎⟨key_body⟩⏎-----END PUBLIC KEY-----
-----BEGIN CERTIFICATE-----⏎⟨key_body⟩⏎-----END CERTIFICATE-----
[Peer]⏎PublicKey = ⟨b64:43⟩=⏎AllowedIPs = 10.66.0.0/24
<img alt="" src="data:image/png;base64,iVBORw0KGgo⟨b64:120⟩">
{"kty": "RSA", "use": "sig", "kid": "⟨hex:40⟩", "e": "AQAB"}
example.com. 300 IN TXT "google-site-verification=⟨b64url:43⟩"
GOOGLE_CLIENT_ID=⟨digits:12⟩-⟨lower:32⟩.apps.googleusercontent.com
""",
    "browser forms": r"""
<input type="password" name="password" placeholder="Enter your password" required>
await page.getByLabel('Password').fill(process.env.E2E_PASSWORD);
await page.getByRole('link', { name: 'Forgot password?' }).click();
- textbox "Password" [ref=e14]⏎- button "Sign in" [ref=e15]
browser_type({"element": "Search box", "ref": "e6", "text": "how to rotate an API key"})
await expect(page.locator('#password-error')).toHaveText('Too short');
Payment method: Visa ending in 4417, expires 04/28
await page.fill('#postcode', 'EH8 9YL')
driver.find_element(By.NAME, "password").send_keys(Keys.RETURN)
""",
    "prose": r"""
The password is stored as an Argon2id hash, so we can't recover it.
Your token is expired; sign in again to get a new one.
I moved the API key out of the source and into the environment.
Passwords must be at least 12 characters and differ from the last 5.
The endpoint accepts Bearer tokens and Basic authentication.
That prompt costs about 14,000 tokens per request.
The secret is mounted at /var/run/secrets/app and read once at startup.
fix(auth): refresh the token before it expires
Forgot password: sends a link that is valid for 30 minutes.
Personal access tokens start with ghp_ and fine-grained ones with github_pat_.
Ask the platform team for the staging password, it's in 1Password.
- `api_key`: Optional. Overrides the key from the config file.
The key is customer_id, and the sort key is created_at.
Why does the login fail when the password contains a # or an @?
| Setting | Meaning |⏎| --- | --- |⏎| password | The account's password |
Set SESSION_SECRET to a long random string before you deploy.
Das Passwort muss mindestens zwölf Zeichen lang sein.
パスワードは定期的に変更する必要はありません。
Second pass: removed the unused design tokens from the theme.
Next step: rotate the client secret, then redeploy both workers.
The password was changed on 2026-01-12 by an administrator.
:param token: The OAuth2 token to send with each request.
""",
}


def secret_lines() -> list[Line]:
    """Lines that hold at least one secret."""
    return _lines(_SECRET)


def harmless_lines() -> list[Line]:
    """Lines that a masker should leave exactly as they are."""
    return _lines(_HARMLESS)


def _lines(rows_by_category: dict[str, str]) -> list[Line]:
    return [
        _line(category, row)
        for category, rows in rows_by_category.items()
        for row in rows.strip("\n").splitlines()
    ]


def _line(category: str, row: str) -> Line:
    # Seeded by the row, so that adding a row changes no other.
    rng = Random(f"{SEED} {row}")
    secrets: list[str] = []

    def fill(slot: re.Match[str]) -> str:
        prefix, value = draw(slot[2], rng)
        if slot[1] == "⟦":
            secrets.append(value)
        return prefix + value

    text = re.sub("([⟦⟨])(.+?)[⟧⟩]", fill, row.replace("¦", "").replace("⏎", "\n"))
    return Line(category, text, tuple(secrets))
