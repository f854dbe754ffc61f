// The app's own pages. Each form that keygait helps with gains one attribute and one script.
const asText = (value) => String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const page = (title, problems, body) => `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<title>${title}</title>
<h1>${title}</h1>
${problems.map((problem) => `<p role="alert">${asText(problem)}</p>`).join('')}
${body}`;

exports.signIn = (problems = []) =>
  page(
    'Sign in',
    problems,
    `<form method="post" action="/login">
      <p><label>Username <input name="username" autocomplete="username" required></label>
      <p><label>Password <input name="password" type="password" autocomplete="current-password" required data-keygait-record></label>
      <p><button>Sign in</button> or <a href="/signup">sign up</a>
    </form>
    <script defer src="/auth/assets/signin.js"></script>`,
  );

exports.signUp = (problems = [], { username = '' } = {}) =>
  page(
    'Sign up',
    problems,
    `<form method="post" action="/signup">
      <p><label>Username <input name="username" autocomplete="username" required value="${asText(username)}"></label>
      <p><label>Password <input name="password" type="password" autocomplete="new-password" required data-keygait-meter></label>
      <p><button>Sign up</button>
    </form>
    <script defer src="/meter/assets/meter.js"></script>`,
  );

exports.changePassword = (problems = []) =>
  page(
    'Change password',
    problems,
    `<form method="post" action="/password">
      <p><label>Current password <input name="current" type="password" autocomplete="current-password" required></label>
      <p><label>New password <input name="password" type="password" autocomplete="new-password" required data-keygait-meter></label>
      <p><button>Change password</button>
    </form>
    <script defer src="/meter/assets/meter.js"></script>`,
  );

exports.home = (user) =>
  page(
    'Home',
    [],
    `<p>Signed in as ${asText(user.name)}. Pages open: <output id="visitors"></output>
    <p><a href="/auth/account">Second factor</a>
    <p><a href="/password">Change password</a>
    <form method="post" action="/leave"><p><button>Delete my account</button></form>
    <form method="post" action="/logout"><p><button>Sign out</button></form>
    <script src="/socket.io/socket.io.js"></script>
    <script>io().on('visitors', (count) => { document.getElementById('visitors').value = count; });</script>`,
  );
