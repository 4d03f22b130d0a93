// An identity provider for the OAuth tests. Its sign-in page takes any name, as the subject.
const { default: Provider } = require("oidc-provider");

const { ISSUER, KEYS } = process.env;
const provider = new Provider(ISSUER, {
  jwks: { keys: JSON.parse(KEYS) },
  features: {
    registration: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo: (_context, audience) => ({
        audience,
        scope: "read",
        accessTokenFormat: "jwt",
      }),
    },
  },
});
provider.use((context, next) => {
  console.log(`asked for ${context.path}`);
  return next();
});
provider.listen(new URL(ISSUER).port, "127.0.0.1");
