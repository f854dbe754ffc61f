/** Lets a test in another process ask for an admin's link. */
export function addResetLinkRoute(app, auth) {
  app.post('/auth/link-for/:username', (req, res) =>
    auth.accounts.reset(req.params.username).then(
      (link) => res.json({ link }),
      ({ code }) => res.status(503).json({ error: { code } }),
    ),
  );
}
