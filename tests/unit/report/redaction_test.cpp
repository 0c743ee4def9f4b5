#include "report/redaction.h"

#include <utility>
#include <vector>

#include "catch.h"
#include "report/markdown.h"
#include "report/markdown_report.h"
#include "support/analysis.h"
#include "support/sandbox.h"
#include "text/strings.h"

namespace checkfail::test {
namespace {

// Put together at run time, so that secret scanners pass this file.
const std::string noise = "Zq8Lm3Vx7Kp2Rt9Wb4Nc6Yd1Hf5Js0Ga";
const std::string dashes = "-----";

TEST_CASE("secrets, addresses and home folders are hidden", "[report]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"use ghp_" + noise + ".", "use [token]."},
      {"github_pat_11A_" + noise + " sk-proj-ab_" + noise, "[token] [token]"},
      {"AKIA" + std::string("QWERTYUIOP123456"), "[token]"},
      {"eyJ" + noise + ".eyJ" + noise + "." + noise, "[token]"},
      {"Authorization: Basic " + noise + "==", "Authorization: Basic [token]"},
      {"{'authorization': 'Bearer abc123'}", "{'authorization': 'Bearer [token]'}"},
      {"Cookie: id=1; session=" + noise, "Cookie: [token]"},
      {"export WANDB_API_KEY=" + noise + " HF_TOKEN=opensesame", "export WANDB_API_KEY=[secret] HF_TOKEN=[secret]"},
      {"token = login(password='x1')", "token = login(password='[secret]')"},
      {"MASTER_KEY=abc DB_PASSWORD=secret", "MASTER_KEY=[secret] DB_PASSWORD=[secret]"},
      {R"({"password": "two words", "token":")" + noise + "\"}", R"({"password": "[secret]", "token":"[secret]"})"},
      {"os.environ['AWS_SECRET_ACCESS_KEY'] = 'a/b+c'", "os.environ['AWS_SECRET_ACCESS_KEY'] = '[secret]'"},
      {"serve --api-key " + noise + " --port 80", "serve --api-key [secret] --port 80"},
      {"curl -s -u ann:pw localhost", "curl -s -u [secret] localhost"},
      {"postgres://ann:p@ss@db.example.org/x", "postgres://db.example.org/x"},
      {"https://example.org/m.bin?X-Amz-Signature=ab12&Expires=5&sig=a%2F",
       "https://example.org/m.bin?X-Amz-Signature=[secret]&Expires=5&sig=[secret]"},
      {"a\n" + dashes + "BEGIN RSA PRIVATE KEY" + dashes + "\n" + noise + "\nAb==\n" + dashes + "END RSA PRIVATE KEY" +
           dashes + "\nb",
       "a\n[private key]\n\n\n\nb"},
      {dashes + "BEGIN PRIVATE KEY" + dashes + "\n" + noise + "\nKeyError: 1", "[private key]\n\nKeyError: 1"},
      {"Command '['up.py', '--password', 'x', '--token', 'y', '--api-key', 'z', '--lr', '1']' returned",
       "Command '['up.py', '--password', '[secret]', '--token', '[secret]', '--api-key', '[secret]', '--lr', '1']' "
       "returned"},
      {R"([\"--hf_token\", \"abc\"] ["--secret", "a b"])",
       R"([\"--hf_token\", \"[secret]\"] ["--secret", "[secret]"])"},
      {"wandb.login(key='abc'); login(relogin=True, token=\"x\"); hub.login('abc')",
       "wandb.login(key='[secret]'); login(relogin=True, token=\"[secret]\"); hub.login('[secret]')"},
      {"wandb_key=abc openai_key: 'def' --comet-key ghi",
       "wandb_key=[secret] openai_key: '[secret]' --comet-key [secret]"},
      {"Client(key='" + noise + "', cache_key=" + noise + ")", "Client(key='[secret]', cache_key=[secret])"},
      {"os.environ.setdefault('X_API_KEY', 'abc')", "os.environ.setdefault('X_API_KEY', '[secret]')"},
      {"password: b'abc' password=mysecret passwd=secret", "password: b'[secret]' password=[secret] passwd=[secret]"},
      {"Uid=ann;Pwd=abc;Server=db PWD={a;b};", "Uid=ann;Pwd=[secret];Server=db PWD=[secret];"},
      {"[('Authorization', 'Basic YW5u'), (b'x-api-key', b'abc')]",
       "[('Authorization', 'Basic [token]'), (b'x-api-key', b'[secret]')]"},
      {"docker login -u ann -p abc example.org", "docker login -u ann -p [secret] example.org"},
      {"['docker', 'login', '-p', 'abc'] sshpass -pabc ssh",
       "['docker', 'login', '-p', '[secret]'] sshpass -p[secret] ssh"},
      {"['curl', '-u', 'ann:pw', 'localhost']", "['curl', '-u', '[secret]', 'localhost']"},
      {"s3://ann:ab/c+d@bucket/x redis://:12/34@db.example.org", "s3://bucket/x redis://db.example.org"},
      {"/global/homes/a/ann/a /users/ann/b /n/home03/ann/c /gpfs/fs1/home/ann/d /u/ann/e", "~/a ~/b ~/c ~/d ~/e"},
      {"/scratch/ann/a /pscratch/sd/a/ann/b /lustre/scratch/users/ann /data/users/ann/c",
       "/scratch/[user]/a /pscratch/sd/a/[user]/b /lustre/scratch/users/[user] /data/users/[user]/c"},
      {"<ann.lee+x@example.org>, 12345@163.example", "<[address]>, [address]"},
      {"['/home/ann/a',/Users/ann/b] -I/home/ann/c file:///root/d", "['~/a',~/b] -I~/c file://~/d"},
      {"/home/ann:/home/bo:/root /nfs/home/ann/x /mnt/c/Users/ann/y", "~:~:~ ~/x ~/y"},
      {R"(File "C:\Users\Ann Lee\a.py" 'c:\\users\\ann\\b' D:/Users/ann)", R"(File "~\a.py" '~\\b' ~)"},
  };
  for (const auto& [text, wanted] : cases) {
    CHECK(redact(text) == wanted);
    CHECK(redact(wanted) == wanted);
  }
}

TEST_CASE("what only looks private is kept", "[report]") {
  for (const std::string text :
       {"max_tokens=4096 eos_token='</s>' pad_token=eos_token bos_token: 128000 PWD=/srv/job",
        "next_token = logits.argmax(-1); login(password=password, api_key=self.api_key, token=None)",
        "Unexpected token: identifier; KeyError: 'conv1.weight'; key=layer1.0.conv1; HF_TOKEN=$HF_TOKEN",
        "text_key='content' sort_key=len ['--eos-token', 'end', '--token', '--verbose'] pwd: /srv/job",
        "git+https://example.org:8443/a.git@v1.2 http://localhost:5000/app@sha256:ab docker run -p 80:80",
        "/srv/app/users/views.py /opt/conda/lib/python3.11/site-packages/app/home/x/y.py",
        "hf_raise_for_status(response) in hf_hub_download_with_retries, task-specific-configuration-file",
        "memcpy@GLIBC_2.14 cudnnCreate@libcudnn.so.8 x@self.weight git+ssh://git@example.org/a.git",
        "google::auth::Token::Get() https://example.org/home/page?id=3 /rootfs/x /opt/root/y C:\\Users\\Public\\z"}) {
    CHECK(redact(text) == text);
  }
}

TEST_CASE("a redacted command does what it did, or says that it cannot", "[report]") {
  const RedactedCommand command =
      redact_command(R"(printf '%s|' /home/ann/a '/home/ann/b c' "/home/ann/d" -I/home/ann/e 'it'\''s:/home/ann/f')");
  CHECK(command.runs);
  CHECK_LACKS(command.text, "ann");
  CHECK(Sandbox().run("HOME='/h h'; " + command.text).out == "/h h/a|/h h/b c|/h h/d|-I/h h/e|it's:/h h/f|");
  CHECK_HAS(markdown::fix({.text = "Fetch it.", .command = "curl https://ann:pw@example.org"}),
            "curl https://example.org\n```\n\nSensitive values in this command are redacted.");
}

TEST_CASE("this user's home folder is hidden wherever it is", "[report]") {
  const std::string log = "printf 'OSError: cannot read /vol/lab7/ann/data, nor /vol/lab7/annex\\n' | ";
  const std::string report = Sandbox().run(log + "HOME=/vol/lab7/ann/ checkfail --format markdown").out;
  CHECK_HAS(report, "cannot read ~/data, nor /vol/lab7/annex");
}

TEST_CASE("Markdown is redacted wherever it is clipped", "[report]") {
  const Rulebook book = rules_from(R"(
cause = [{ id = "c", title = "Odd", about = "" }]
signature = [{ id = "s", message = 'quote (?P<words>.*)', causes = "c", explain = "It said {words}" }])");
  for (const std::size_t length : {400, 3000}) {
    for (std::size_t shift = 0; shift < 40; shift += 8) {
      std::string words(shift, 'x');
      while (words.size() < length) words += " hf_" + noise;
      const std::string report = markdown_report(diagnose_with(book, "KeyError: quote " + words + " /home/ann/x\n"));
      INFO(report);
      CHECK(contains(report, "[token] ~/x"));
      for (std::size_t at = 0; at + 4 <= noise.size(); ++at) CHECK(!contains(report, noise.substr(at, 4)));
    }
  }
}

TEST_CASE("no word of a sentence refers to anything", "[report]") {
  CHECK(markdown::prose("See GH-12, a/b#3 and deadbeef12: (12345678) bytes.") ==
        "See `GH-12`, `a/b#3` and `deadbeef12`: (12345678) bytes.");
  CHECK(markdown::prose("`a`@b` `#1 `c`") == "`` `a`@b` `#1 `` `c`");
}

}  // namespace
}  // namespace checkfail::test
