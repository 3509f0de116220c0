# The revision of each model that is used by default, and the BLAKE3 hash of each file that is fetched of it.
# An entry with `part_of` is a range of a file's bytes, which is fetched without the rest.

facebook/dinov2-small:
  revision: "ed25f3a31f01632728cabb09d1542f84ab7b0056"
  files:
    header:
      part_of: [model.safetensors, 0, 23656]
      blake3: "63d4f45c1152fc279078e1bd40ce2cfa96100b776a37c8a695e74323c52f4120"
    tensors:
      part_of: [model.safetensors, 23656, 88249960]
      blake3: "7f287e0860cf0b68463002167dc9b7b06e10138f3f0f4afb3e1cc5dbe9431a67"

google/siglip2-base-patch16-224:
  revision: "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
  files:
    header:
      part_of: [model.safetensors, 0, 49024]
      blake3: "8db86ef8e0f45d7d0bc6ebf3678f424e5c644728d0327e459b0bd1e4585e93df"
    text-tower:
      part_of: [model.safetensors, 49032, 1129264008]
      blake3: "05ac4e93cecfa921158d3416f9de64aef08f9cafff918f2836c0dab72cbca5de"
    vision-tower:
      part_of: [model.safetensors, 1129264008, 1500800904]
      blake3: "867c431fa2acce714722d075554355d1eab14493369760dd97a720099cd1b40c"
    tokenizer.json:
      blake3: "8a31cc8f07b9c073ae104d8c79302f5e325cd4e73df81cde2f7e07d05bf1bdab"

ibm-granite/granite-embedding-107m-multilingual:
  revision: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
  files:
    config.json:
      blake3: "36eba5e7532f0c13224ded7f0f16808246f11f0683b49332f8fb9e1739b17dd7"
    tokenizer.json:
      blake3: "de0fd147e1d2a523a8f5a0ffe7444463add507c8bc8c716be0d8bd21f966db82"
    model.safetensors:
      blake3: "74309808c75696d692701ba2bf1fccc26102ce78f26c1796e99d16e98ccd9171"
    1_Pooling/config.json:
      blake3: "a3f861aba8c4d402f4a127f6d019aa6e47475542024bd994c5f4a80dd354fb8d"

openai/whisper-base:
  revision: "e37978b90ca9030d5170a5c07aadb050351a65bb"
  files:
    config.json:
      blake3: "5e129cc0a0e5abf890847df9ce960f873f06b23b01584587012b6c3b059f06fd"
    generation_config.json:
      blake3: "3e568056f579419ffaf510c9bda3b7ca67a0f7a6d1e63714e35ee27e0fe5c234"
    vocab.json:
      blake3: "77980381a562227c43daee0ade6b675179255924a5096dd3da41a94a611e405f"
    model.safetensors:
      blake3: "0857d600dc8484c72aeea09468650bcb30b0955185ca2cda8b4b6edefc3a5fc6"

openai/whisper-small:
  revision: "973afd24965f72e36ca33b3055d56a652f456b4d"
  files:
    config.json:
      blake3: "3350ea2087b46a1c6eb63779372d0fe3edffee1c7692e28def7c1f0df5e151fc"
    generation_config.json:
      blake3: "b67c6e823e100fbc508b9a8fc24cd2ea5ec3aa2ec7c5bce0205b57b4b98b96c1"
    vocab.json:
      blake3: "77980381a562227c43daee0ade6b675179255924a5096dd3da41a94a611e405f"
    model.safetensors:
      blake3: "705bc7abe7484fe181e8267ef7d98a1768f18b9e0afe77f0e9eac65d99bb9402"

openai/whisper-tiny:
  revision: "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"
  files:
    config.json:
      blake3: "ded579ccc5eef182dcde6f1c424e6741425faf69b34000dfa6e8cf35ee21e322"
    generation_config.json:
      blake3: "73f3d74c3c89f65a88d7eff7eee4394b65c9eae0f09a7fdd6a903557b162e95b"
    vocab.json:
      blake3: "77980381a562227c43daee0ade6b675179255924a5096dd3da41a94a611e405f"
    model.safetensors:
      blake3: "07cb8f50f1d0b171802d53349118e3a217c6b13f298b2225de7fbc06aadc5d70"

sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2:
  revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
  files:
    config.json:
      blake3: "fa4eab1af4546ec1f9d22d895e34a147a32074fa167b95ccb59d7f47a4e7c687"
    tokenizer.json:
      blake3: "fbe61980d218854e1bd62160382749d786ee9ba7bb59659ff2db1a79cd934ca7"
    model.safetensors:
      blake3: "5a37b8eae6a1199539544c5b5ff0ccebe832e9215987486777fa4fc52995576b"
