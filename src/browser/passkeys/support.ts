/**
 * Whether this browser can use passkeys on this page. That takes WebAuthn, HTTPS or localhost, and a domain name.
 *
 * @example
 * button.hidden = !canUsePasskeys();
 */
export function canUsePasskeys(): boolean {
  return typeof PublicKeyCredential === 'function' && isSecureContext && !/^\[|^[\d.]+$/.test(location.hostname);
}

/** What the server is told, so that it offers only what would work here. */
export async function listSupport(): Promise<string> {
  if (!canUsePasskeys()) return '';
  const isBuiltIn = await PublicKeyCredential.isUserVerifyingPlatformAuthenticatorAvailable().catch(() => false);
  return isBuiltIn ? 'passkey,built-in-passkey' : 'passkey';
}

/** A form cannot send a header, so for the pages a cookie says it. */
export async function declareSupport(): Promise<void> {
  const support = await listSupport();
  // biome-ignore lint/suspicious/noDocumentCookie: not every browser with passkeys has the Cookie Store API.
  document.cookie = `keygait.supports=${encodeURIComponent(support)}; path=/; samesite=lax${support ? '' : '; max-age=0'}`;
}
