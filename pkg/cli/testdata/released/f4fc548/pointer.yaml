schemaVersion: 1.0.0
recipe: small
attestations:
  - attestedAt: 2026-12-29T04:09:35Z
    bundle:
      oci: 127.0.0.1:21590/e2e/orzqdjtw7gkxypzowzpokk546u:small-5d1ae0df3221
      digest: sha256:5d1ae0df3221234c25271340b4df3d3336137beb25018cdda73b58cc4f6df891
      predicateType: urn:aicr:recipe-evidence:v1
    recipeDigest: 924cac1f48b13b1cf549dc576aae7e089f9449ba18faee2976ebabed33c10aaa
    snapshotDigest: sha256:e3ae57147e19a8cebf1dcfe28beb7628e1ea1905b74af198f62078ed87ca4e89
    verdict: passed
    signature: sha256:1db318320b413443f7e9e595ccd27c07093de273ddc1344be0fcda8b89e0cdb6
    signer:
      identity: dev@example.com
      issuer: http://127.0.0.1:25736/oidc
      rekorLogIndex: 3
  - attestedAt: 2026-12-29T04:09:35Z
    bundle:
      oci: 127.0.0.1:21590/e2e/orzqdjtw7gkxypzowzpokk546u:small-5d1ae0df3221
      digest: sha256:5d1ae0df3221234c25271340b4df3d3336137beb25018cdda73b58cc4f6df891
      predicateType: urn:aicr:recipe-evidence:v1
    recipeDigest: 924cac1f48b13b1cf549dc576aae7e089f9449ba18faee2976ebabed33c10aaa
    snapshotDigest: sha256:e3ae57147e19a8cebf1dcfe28beb7628e1ea1905b74af198f62078ed87ca4e89
    verdict: passed
    signature: sha256:fdff5b6af9904a52d112da931c4aacec7b217eba2d55eeea801840cefce96b05
    signer:
      identity: sha256:8d39916f0dde91bf84acd60198b4957a7da44915f0052a59043c78941d1fd419
      issuer: key
  - attestedAt: 2026-12-29T04:09:33Z
    bundle:
      oci: 127.0.0.1:21590/e2e/orzqdjtw7gkxypzowzpokk546u:small-158706726539
      digest: sha256:158706726539e80d97425f0a374330c4992c3ff69e50ca18fb1224a2caa8bc5f
      predicateType: urn:aicr:recipe-evidence:v1
    recipeDigest: 924cac1f48b13b1cf549dc576aae7e089f9449ba18faee2976ebabed33c10aaa
    snapshotDigest: sha256:602f5a890a7753bfbaa1ba9a0c5be38842d74234b2a58db56e7121894b7b3f30
    verdict: passed
    signature: sha256:df11068c4fbada2cb6c3c67a130c7ff918d141a21df1cf3e3273267888faaf44
    signer:
      identity: sha256:8d39916f0dde91bf84acd60198b4957a7da44915f0052a59043c78941d1fd419
      issuer: key
