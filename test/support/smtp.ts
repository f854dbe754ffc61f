import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import nodemailer from 'nodemailer';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { onTestFinished, vi } from 'vitest';

/** A real SMTP server on loopback, and a `sendMail` that reaches it as docs/guides/mail.md shows. */
export async function startSmtp() {
  const inbox = [];
  const server = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 100,
    onData(stream, { envelope }, done) {
      buffer(stream)
        .then(PostalMime.parse)
        .then(({ subject, text }) => inbox.push({ to: envelope.rcptTo.map(({ address }) => address), subject, text }))
        .then(() => done(), done);
    },
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));
  const transport = nodemailer.createTransport({ host: '127.0.0.1', port: server.server.address().port });

  return {
    inbox,
    sendMail: ({ to, subject, text }) => transport.sendMail({ from: 'accounts@example.com', to, subject, text }),
    /** Takes the oldest mail whose subject fits, with its link as a mail client would find it. */
    take: (subject) =>
      vi.waitFor(() => {
        const index = inbox.findIndex((mail) => subject.test(mail.subject));
        if (index < 0) throw new Error(`no mail about ${subject} has arrived`);
        const [mail] = inbox.splice(index, 1);
        return { ...mail, link: /https?:\S+[A-Za-z0-9]/.exec(mail.text)?.[0] };
      }, 5000),
  };
}
